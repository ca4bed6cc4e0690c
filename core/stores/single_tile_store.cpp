// The store of one tile's file, which is placed by a layer.json above it, its path or its header.

#include "core/formats/mesh_placement.hpp"
#include "core/stores/layout.hpp"
#include "core/stores/store.hpp"

namespace cesium_terrain {
namespace {

/// How far above a single tile its layer.json may be.
constexpr std::size_t folders_to_climb = 5;

class OneFile final : public TileStore {
public:
    OneFile(std::string name, Bytes bytes, TileKey key)
        : name_(std::move(name)), bytes_(std::move(bytes)), key_(key) {}

    std::optional<Bytes> read(const TileKey& key, std::size_t /*limit_bytes*/) const override {
        return key == key_ ? std::optional(bytes_) : std::nullopt;
    }
    std::string name(const TileKey& /*key*/) const override { return name_; }
    bool can_list() const override { return true; }
    bool find_tiles(const Visit& visit) const override { return visit(key_); }

private:
    std::string name_;
    Bytes bytes_;
    TileKey key_;
};

/// The tile's path as a template would give it.
std::string without_gzip_suffix(std::string path) {
    path.resize(path.size() - (has_extension(path, gzip_suffix) ? gzip_suffix.size() : 0));
    return path;
}

/// The text of a layer.json that may or may not be there.
std::optional<std::string> try_manifest(const Resource& file) {
    try {
        return file.read_json_text();
    } catch (const RefusedReply& refused) {
        file.access->confirm_absent(refused);
        return std::nullopt;
    }
}

/// The numbers in a tile's path, if a layer.json above it claims it. Sets the layer's manifest.
std::optional<TileNumbers> find_own_tileset(const Resource& tile, TileLayer& layer) {
    const std::string path = tile.name();
    const std::string plain_path = without_gzip_suffix(path);
    const std::vector<std::string_view> names = split(path, "/");
    constexpr std::size_t usual_depth = 3;
    Resource folder = tile.folder();
    for (std::size_t depth = 1; depth <= folders_to_climb && depth < names.size(); ++depth) {
        const Resource file = manifest_in(folder);
        const bool is_worth_asking =
            folder.http ? depth == usual_depth : file.files->has(file.address);
        const auto text = is_worth_asking ? try_manifest(file) : std::nullopt;
        folder = folder.http ? folder.at("../") : folder.folder();
        if (!text || !is_terrain_manifest(*text)) {
            continue;
        }
        Manifest manifest = about(file.name(), [&] { return parse_manifest(*text); });
        for (const std::string& given : manifest.url_templates) {
            const bool is_relative = !given.starts_with('/') && !is_url(given);
            const PathTemplate pattern = about(file.name(), [&] {
                return PathTemplate(is_relative ? given : usual_templates[0], manifest.version);
            });
            auto numbers = pattern.match_end(names);
            numbers = numbers ? numbers : pattern.match_end(split(plain_path, "/"));
            if (numbers && pattern.depth() == depth) {
                layer.manifest = std::move(manifest);
                layer.has_manifest = true;
                return numbers;
            }
        }
    }
    return std::nullopt;
}

std::vector<TileLayer> open_single_tile(const StoreName& name, const StoreOptions& options,
                                        const Context& /*context*/) {
    const std::string& path = name.path;
    const Resource tile = Resource::named(path, options, name.host);
    const std::size_t limit_bytes = std::max(
        QuantizedMesh::limit_bytes, TileFormat{.heightmap = options.heightmap}.limit_bytes());
    auto file = tile.read(limit_bytes);
    if (!file) {
        throw Error(tile.name(), ": no such tile");
    }
    if (has_extension(path, gzip_suffix)) {
        file = gzipped_once(std::move(*file), limit_bytes);
    }
    TileLayer layer{.kind = &single_tile_store, .name = tile.name(), .has_manifest = false};
    Manifest& manifest = layer.manifest;
    const Resource whole = tile.http ? tile : tile.with(absolute_path(path));
    whole.access->prepare(whole.folder().at("absent.terrain").fetch(limit_bytes),
                          {whole.fetch(limit_bytes)});
    std::optional<TileNumbers> numbers = find_own_tileset(whole, layer);
    const std::string lower_path = lower_case(without_gzip_suffix(whole.name()));
    for (const char* url_template : usual_templates) {
        numbers = numbers ? numbers : PathTemplate(url_template).match_end(split(lower_path, "/"));
    }
    for (const char* url_template : picture_templates) {
        numbers = numbers ? numbers : PathTemplate(url_template).match_end(split(lower_path, "/"));
    }
    numbers = options.tile ? options.tile : numbers;
    if (!layer.has_manifest) {
        learn_from(*file, numbers.value_or(TileNumbers{}), manifest);
        manifest.row_order =
            manifest.format.codec->is_rgb ? RowOrder::from_north : manifest.row_order;
    }
    options.apply_to(manifest);

    auto key = numbers ? numbers->key(manifest.tiling, manifest.row_order) : std::nullopt;
    if (options.tile && !key) {
        throw Error(layer.name,
                    ": TILE names a tile outside the EPSG:", manifest.tiling.epsg_code(), " grid");
    }
    if (const auto mesh = key ? std::nullopt : try_parse_mesh(*file)) {
        if (const auto place = place_by_header(mesh->header)) {
            manifest.tiling = place->tiling;
            key = place->key;
        }
    }
    // A bad file should fail when it is opened, and not when it is read.
    if (!manifest.format.codec->is_rgb) {
        about(layer.name, [&] { manifest.format.decode(*file); });
    }
    manifest.bounds.reset();
    manifest.metadata_interval = 0;
    manifest.available = key ? regions_of(std::array{*key}) : std::vector<TileRegion>();
    layer.store = std::make_unique<OneFile>(layer.name, std::move(*file), key.value_or(TileKey{}));
    return {layer};
}

bool is_picture_name(const StoreName& name) {
    return has_extension(name.path, ".png") || has_extension(name.path, ".webp");
}

bool is_tile_name(const StoreName& name) {
    return name.type != PathType::folder &&
           (has_extension(name.path, ".terrain") || is_picture_name(name) ||
            has_extension(name.path, ".terrain.gz"));
}

IsTerrain identify_tile(const StoreName& name) {
    return name.type == PathType::absent || is_picture_name(name) ? IsTerrain::no : IsTerrain::yes;
}

}  // namespace

const StoreKind single_tile_store = {
    .recognises = is_tile_name, .identify = identify_tile, .open = open_single_tile};

}  // namespace cesium_terrain
