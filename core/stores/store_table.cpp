#include "core/stores/store_table.hpp"

#include "core/stores/layout.hpp"
#include "core/stores/rgb_layer.hpp"
#include "core/stores/zip_archive.hpp"

namespace cesium_terrain {

const std::vector<const StoreKind*>& stores() {
    static const std::vector<const StoreKind*> table = {
        &template_store, &ion_store, &arcgis_store, &single_tile_store, &mbtiles_store,
        &pmtiles_store,  &zip_store, &web_store,    &folder_store,
    };
    return table;
}

namespace {

const StoreKind* first_to_recognise(const StoreName& name) {
    const auto found = std::ranges::find_if(
        stores(), [&](const StoreKind* store) { return store->recognises(name); });
    return found != stores().end() ? *found : nullptr;
}

StoreName look_up(const std::string& path, const StoreHost& host) {
    const FileSystem& files = *host.files;
    if (is_url(path) || ion_asset_of(path) || is_tile_template(path)) {
        return {host, path, PathType::remote};
    }
    if (files.has(path)) {
        return {host, path, files.is_folder(path) ? PathType::folder : PathType::file};
    }
    // A bucket that cannot be listed shows no folders.
    const bool has_manifest = is_virtual(path) && files.has(join_path(path, manifest_name));
    return {host, path, has_manifest ? PathType::folder : PathType::absent};
}

/// A file that no store knows by its name or its content is taken for a tile.
const StoreKind& store_of(StoreName& name) {
    const StoreKind* store = first_to_recognise(name);
    if (store == nullptr) {
        const Bytes start =
            about(name.path, [&] { return name.host.files->open(name.path)(0, 64); });
        name.first_bytes.assign(start.begin(), start.end());
        store = first_to_recognise(name);
    }
    return store != nullptr ? *store : single_tile_store;
}

/// Whether a name ends as the files of some format do. "v1.2" and "alps.2024" do not.
bool has_file_extension(const std::string& path, const StoreHost& host) {
    const std::string known =
        "terrain json zip gz tgz tar 7z 3tz " + lower_case(host.file_extensions());
    return std::ranges::any_of(split(known, " "), [name = lower_case(path)](std::string_view end) {
        return name.ends_with(concat('.', end)) && !parse_integer(end);
    });
}

}  // namespace

const StoreKind& store_named(const std::string& path, const StoreHost& host) {
    StoreName name{host, path, is_url(path) ? PathType::remote : PathType::absent};
    return store_of(name);
}

const StoreKind* store_at(const std::string& path, const StoreHost& host) {
    StoreName name = look_up(path, host);
    return name.type != PathType::absent ? &store_of(name) : nullptr;
}

IsTerrain identify_tileset(const StoreName& name) {
    try {
        const StoreKind* store = first_to_recognise(name);
        return store != nullptr && store->identify != nullptr ? store->identify(name)
                                                              : IsTerrain::no;
    } catch (const Error&) {
        return IsTerrain::no;  // What cannot be read cannot be claimed.
    }
}

std::vector<TileLayer> open_store(const std::string& path, const StoreOptions& options,
                                  const StoreHost& host, const Context& context) {
    StoreName name = look_up(path, host);
    const StoreKind& store = store_of(name);
    if (name.type == PathType::absent) {
        if (identify_tileset(name) == IsTerrain::maybe) {
            throw unfinished_write(store.is_archive() ? path : folder_of(path));
        }
        throw Error(without_secrets(path), ": no such file or folder");
    }
    if (options.tile && &store != &single_tile_store) {
        throw Error(without_secrets(path),
                    ": TILE places a single .terrain file, but this is a whole tileset");
    }
    std::vector<TileLayer> layers = store.open(name, options, context);
    if (layers.front().manifest.format.codec->is_rgb) {
        settle_rgb_layer(layers.front(), options);
    }
    return layers;
}

std::unique_ptr<Destination> destination_at(const std::string& path, const StoreHost& host) {
    const StoreKind& named = store_named(path, host);
    if (named.is_archive() && named.create != nullptr && !path.starts_with(zip_prefix)) {
        return named.create({host, path});
    }
    std::string kinds = concat("\": a tileset is written to ", folder_store.description);
    for (const StoreKind* store : stores()) {
        kinds += store->is_archive() && store->create ? concat(" or ", store->description) : "";
    }
    if (path.empty() || is_url(path) || is_tile_template(path) || path.starts_with(zip_prefix)) {
        throw Error('"', without_secrets(path), kinds);
    }
    if (!is_manifest_name(path) && has_file_extension(path, host) &&
        (!host.files->has(path) || lower_case(path).ends_with(".terrain")) &&
        !host.files->is_folder(path)) {
        throw Error('"', path, kinds, "; if that name is meant for a folder, end it with a slash");
    }
    return folder_store.create({host, without_manifest_name(path)});
}

}  // namespace cesium_terrain
