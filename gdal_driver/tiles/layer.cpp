#include "gdal_driver/tiles/layer.hpp"

#include <cpl_conv.h>

#include <algorithm>
#include <array>

#include "core/terrain/mesh_placement.hpp"
#include "gdal_driver/files.hpp"
#include "gdal_driver/stores/arcgis_store.hpp"
#include "gdal_driver/stores/folder_store.hpp"
#include "gdal_driver/stores/ion.hpp"
#include "gdal_driver/stores/mbtiles_store.hpp"
#include "gdal_driver/stores/url.hpp"
#include "gdal_driver/stores/web_store.hpp"

namespace cesium_terrain {
namespace {

constexpr const char* manifest_name = "layer.json";
constexpr std::size_t most_layers = 16;

/// How far above a single tile its layer.json may be.
constexpr std::size_t folders_to_climb = 5;

/// The layouts that are tried when no layer.json gives one.
constexpr std::array usual_templates = {"{z}/{x}/{y}.terrain", "{z}_{x}_{y}.terrain"};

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

bool has_extension(const std::string& path, std::string_view extension) {
    return lower_case(without_secrets(path)).ends_with(extension);
}

bool is_arcgis(const std::string& url) {
    return is_url(url) &&
           (has_extension(url, "/imageserver") || has_extension(url, "/imageserver/"));
}

std::optional<std::string> token_for(const std::string& address, const TileOptions& options) {
    return options.token ? options.token : setting_for(address, "CESIUM_TERRAIN_TOKEN");
}

Site site_of(std::string path, const TileOptions& options) {
    // GDAL's own file system for the web costs several requests a tile.
    if (constexpr std::string_view curl = "/vsicurl/"; path.starts_with(curl) &&
                                                       is_url(path.substr(curl.size())) &&
                                                       path.find(".zip") == std::string::npos) {
        path.erase(0, curl.size());
    }
    if (!is_url(path)) {
        if (!exists(path)) {
            throw Error(path, ": no such file or folder");
        }
        return {path, nullptr};
    }
    auto client = std::make_shared<HttpClient>(path, options.headers);
    if (const auto query = setting_for(path, "CESIUM_TERRAIN_QUERY")) {
        path = derive_url(path, '?' + *query);
    }
    const auto token = token_for(path, options);
    if (token && is_arcgis(path)) {
        path = derive_url(path, "?token=" + url_escape(*token));
    } else if (token) {
        client->authorize(path, *token);
    }
    return {path, std::move(client)};
}

void apply(const TileOptions& options, Manifest& manifest) {
    manifest.tiling = options.projection ? Tiling(*options.projection) : manifest.tiling;
    manifest.row_order = options.row_order.value_or(manifest.row_order);
    manifest.format.heightmap = options.surface.format.heightmap;
}

/// Takes the encoding, and for a mesh the tiling, from a tile.
void learn_from(const Bytes& file, const TileNumbers& numbers, Manifest& manifest) {
    if (const auto mesh = try_parse_mesh(file)) {
        manifest.format.encoding = Encoding::mesh;
        if (const auto place = place_by_numbers(mesh->header, numbers)) {
            manifest.tiling = place->tiling;
            manifest.row_order = place->row_order;
        }
    }
}

/// As above, from the deepest of a store's first tiles: on coarse levels several tilings fit.
void learn_from(const TileStore& store, Manifest& manifest) {
    std::vector<TileKey> keys =
        store.can_list() ? store.all_tiles() : std::vector<TileKey>{{0, 0, 0}, {0, 1, 0}};
    constexpr std::ptrdiff_t tries = 3;
    const auto last = keys.begin() + std::min(tries, std::ssize(keys));
    std::partial_sort(keys.begin(), last, keys.end(), std::greater());
    for (auto key = keys.begin(); key != last && manifest.format.encoding != Encoding::mesh;
         ++key) {
        try {
            learn_from(store.read(*key, QuantizedMesh::limit_bytes).value_or(Bytes{}),
                       TileNumbers::of(*key, RowOrder::from_south), manifest);
        } catch (const Error&) {
            continue;  // It is an error for whoever needs that tile.
        }
    }
    manifest.available = store.can_list() && manifest.row_order == RowOrder::from_south
                             ? regions_of(keys)
                             : std::vector<TileRegion>();
}

/// The layout of a folder without a layer.json, if it has tiles.
std::optional<Manifest> find_layout(const std::string& folder) {
    for (const char* url_template : usual_templates) {
        Manifest manifest;
        manifest.url_templates = {url_template};
        if (FolderStore(folder, manifest).find_tiles([](const TileKey&) { return true; })) {
            return manifest;
        }
    }
    return std::nullopt;
}

std::unique_ptr<TileStore> make_store(const Site& folder, const Manifest& manifest,
                                      WebStore::Dialect dialect) {
    if (folder.http ||
        std::all_of(manifest.url_templates.begin(), manifest.url_templates.end(), is_url)) {
        return std::make_unique<WebStore>(folder, manifest, dialect);
    }
    return std::make_unique<FolderStore>(folder.address, manifest);
}

TileLayer open_layer(const Site& folder, const Site& manifest_site, const TileOptions& options,
                     WebStore::Dialect dialect) {
    TileLayer layer;
    if (const auto text = manifest_site.read_json_text()) {
        layer.name = manifest_site.name();
        if (folder.http && !is_terrain_manifest(*text)) {
            throw NotTerrain(layer.name, ": does not describe Cesium terrain");
        }
        layer.manifest = about(layer.name, [&] { return parse_manifest(*text); });
    } else if (auto layout = folder.http ? Manifest() : find_layout(folder.address)) {
        layer.name = folder.name();
        layer.has_manifest = false;
        layer.manifest = std::move(*layout);
        learn_from(*make_store(folder, layer.manifest, dialect), layer.manifest);
        if (options.row_order || options.projection) {
            layer.manifest.available.clear();
        }
    } else {
        throw Error(folder.name(), ": has neither a layer.json nor tiles named z/x/y.terrain");
    }
    apply(options, layer.manifest);
    layer.store = about(layer.name, [&] { return make_store(folder, layer.manifest, dialect); });
    return layer;
}

std::vector<TileLayer> open_stack(Site folder, const Site& manifest_site,
                                  const TileOptions& options, WebStore::Dialect dialect) {
    std::vector<TileLayer> layers;
    layers.push_back(open_layer(folder, manifest_site, options, dialect));
    // Cesium follows parentUrl only from a layer that says which tiles it has.
    for (const Manifest* last = &layers.back().manifest;
         !last->parent_url.empty() && (!last->available.empty() || last->metadata_interval > 0);
         last = &layers.back().manifest) {
        const std::string name = layers.back().name;
        folder = about(name, [&] { return folder.folder_at(last->parent_url); });
        TileLayer parent = about(name + ": parentUrl", [&] {
            return open_layer(folder, folder.at(manifest_name), options, dialect);
        });
        const auto is_same = [&](const TileLayer& layer) { return layer.name == parent.name; };
        if (layers.size() == most_layers || std::any_of(layers.begin(), layers.end(), is_same)) {
            throw Error(layers.front().name, ": parentUrl leads in a circle, or through more than ",
                        most_layers, " tilesets");
        }
        if (parent.manifest.tiling != last->tiling ||
            parent.manifest.format.encoding != last->format.encoding) {
            throw Error(
                name,
                ": its parentUrl has another format or projection, which Cesium cannot stack");
        }
        layers.push_back(std::move(parent));
    }
    return layers;
}

TileLayer open_mbtiles(const std::string& path, const TileOptions& options) {
    auto store = std::make_unique<MbtilesStore>(path);
    TileLayer layer;
    layer.name = path;
    if (auto manifest = store->manifest()) {
        layer.manifest = std::move(*manifest);
    } else {
        layer.manifest = store->outline();
        learn_from(*store, layer.manifest);
    }
    apply(options, layer.manifest);
    layer.store = std::move(store);
    return layer;
}

/// The numbers in a tile's path, if a layer.json above it claims it. Sets the layer's manifest.
std::optional<TileNumbers> find_own_tileset(Site site, TileLayer& layer) {
    const std::string path = site.name();
    const std::vector<std::string_view> names = split(path, "/");
    constexpr std::size_t usual_depth = 3;
    site = site.folder();
    for (std::size_t depth = 1; depth <= folders_to_climb && depth < names.size(); ++depth) {
        const Site file = site.at(manifest_name);
        const bool is_worth_asking = site.http ? depth == usual_depth : exists(file.address);
        const auto text = is_worth_asking ? file.read_json_text() : std::nullopt;
        site = site.http ? site.at("../") : site.folder();
        if (!text || !is_terrain_manifest(*text)) {
            continue;
        }
        Manifest manifest = about(file.name(), [&] { return parse_manifest(*text); });
        for (const std::string& given : manifest.url_templates) {
            const bool is_relative = !given.starts_with('/') && !is_url(given);
            const PathTemplate pattern = about(file.name(), [&] {
                return PathTemplate(is_relative ? given : usual_templates[0], manifest.version);
            });
            if (const auto numbers = pattern.match_end(names);
                numbers && pattern.depth() == depth) {
                layer.manifest = std::move(manifest);
                layer.has_manifest = true;
                return numbers;
            }
        }
    }
    return std::nullopt;
}

}  // namespace

bool is_single_tile(const std::string& path) {
    if (is_url(path) || path.starts_with("/vsicurl/")) {
        return has_extension(path, ".terrain");
    }
    return !has_extension(path, ".json") && !has_extension(path, ".mbtiles") && exists(path) &&
           !is_folder(path);
}

std::vector<TileLayer> open_layers(const std::string& path, const TileOptions& options) {
    if (options.tile) {
        throw Error(without_secrets(path),
                    ": TILE places a single .terrain file, but this is a whole tileset");
    }
    if (const auto asset = ion_asset_of(path)) {
        // The server is a setting and no open option, or a VRT could send the user's token
        // anywhere.
        const IonAsset found = locate_ion_asset(
            CPLGetConfigOption("CESIUM_ION_SERVER", "https://api.cesium.com/"), *asset,
            token_for("ion:" + *asset, options)
                .value_or(CPLGetConfigOption("CESIUM_ION_TOKEN", "")));
        auto layers =
            open_stack(found.folder, found.folder.at(manifest_name), options,
                       found.is_external ? WebStore::Dialect::plain : WebStore::Dialect::ion);
        layers.front().manifest.attribution += found.attribution;
        return layers;
    }
    const Site site = site_of(path, options);
    const bool is_file = site.http || !is_folder(path);
    std::vector<TileLayer> layers;
    if (is_arcgis(site.address)) {
        auto store = std::make_unique<ArcgisStore>(Site{as_folder_url(site.address), site.http},
                                                   options.arcgis_grid);
        layers.push_back({site.name(), store->manifest(), nullptr});
        layers.back().store = std::move(store);
    } else if (is_file && !site.http && has_extension(path, ".mbtiles")) {
        layers.push_back(open_mbtiles(path, options));
    } else if (is_file && has_extension(path, ".json")) {
        layers = open_stack(site.folder(), site, options, WebStore::Dialect::plain);
    } else {
        const Site folder{site.http ? as_folder_url(site.address) : path, site.http};
        layers = open_stack(folder, folder.at(manifest_name), options, WebStore::Dialect::plain);
    }
    return layers;
}

TileLayer open_single_tile(const std::string& path, const TileOptions& options) {
    const Site site = site_of(path, options);
    auto file =
        site.read(std::max(QuantizedMesh::limit_bytes, options.surface.format.limit_bytes()));
    if (!file) {
        throw Error(site.name(), ": no such tile");
    }
    TileLayer layer;
    layer.name = site.name();
    layer.has_manifest = false;
    Manifest& manifest = layer.manifest;
    const Site whole{site.http ? site.address : absolute_path(path), site.http};
    std::optional<TileNumbers> numbers = find_own_tileset(whole, layer);
    const std::string lower_path = lower_case(whole.name());
    for (const char* url_template : usual_templates) {
        numbers = numbers ? numbers : PathTemplate(url_template).match_end(split(lower_path, "/"));
    }
    numbers = options.tile ? options.tile : numbers;
    if (!layer.has_manifest) {
        learn_from(*file, numbers.value_or(TileNumbers{}), manifest);
    }
    apply(options, manifest);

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
    about(layer.name,
          [&] { manifest.format.decode(*file); });  // A bad file fails to open, not to read.
    manifest.bounds.reset();
    manifest.metadata_interval = 0;
    manifest.available = key ? regions_of(std::array{*key}) : std::vector<TileRegion>();
    layer.store = std::make_unique<OneFile>(layer.name, std::move(*file), key.value_or(TileKey{}));
    return layer;
}

bool is_tileset(const std::string& path, bool path_is_folder) {
    const auto holds_manifest = [](const std::string& file) {
        const auto text = exists(file) ? Site{file, nullptr}.read_json_text() : std::nullopt;
        return text && is_terrain_manifest(*text);
    };
    try {
        if (path_is_folder) {
            return find_layout(path) || holds_manifest(join_path(path, manifest_name));
        }
        if (has_extension(path, ".mbtiles")) {
            return !is_url(path) && MbtilesStore(path).holds_terrain();
        }
        const bool is_named_so =
            lower_case(CPLGetFilename(without_secrets(path).c_str())) == manifest_name;
        return has_extension(path, ".terrain") ||
               (is_named_so && (is_url(path) || holds_manifest(path)));
    } catch (const Error&) {
        return false;  // What cannot be read cannot be claimed.
    }
}

}  // namespace cesium_terrain
