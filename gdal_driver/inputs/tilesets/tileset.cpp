#include "gdal_driver/inputs/tilesets/tileset.hpp"

#include <gdal.h>

#include "core/stores/layer_stack.hpp"
#include "core/stores/request_window.hpp"
#include "core/stores/store_table.hpp"
#include "gdal_driver/host/settings.hpp"
#include "gdal_driver/host/stores/gdal_store_host.hpp"

namespace cesium_terrain {
namespace {

void inherit(const Manifest& parent, Manifest& top) {
    if (!parent.attribution.empty()) {
        top.attribution += ' ' + parent.attribution;
    }
    top.extensions.insert(top.extensions.end(), parent.extensions.begin(), parent.extensions.end());
}

/// A server's layer.json may list levels that it lacks, too. What is fetched stays in the cache.
int deepest_served(const Surface& surface, int level) {
    for (; level >= 0; --level) {
        for (const TileKey& key : probes_of(surface.availability().levels()[level], level)) {
            try {
                if (surface.tile(key)) {
                    return level;
                }
            } catch (const Error&) {
                return level;  // It is an error for whoever needs that tile.
            }
        }
    }
    throw Error("the server has none of the tiles that it lists");
}

}  // namespace

std::vector<std::string> TilesetFiles::list() const {
    std::vector<std::string> names = manifests;
    for (const auto& store : stores) {
        const std::vector<std::string> tiles = store->files(listed_tiles);
        names.insert(names.end(), tiles.begin(), tiles.end());
    }
    return names;
}

std::vector<TileLayer> open_layers(std::string path, StoreOptions options, const Context& context) {
    const StoreHost host = gdal_store_host();
    // GDAL's own file system for the web costs several requests a tile, but an archive needs it.
    if (constexpr std::string_view curl = "/vsicurl/";
        path.starts_with(curl) && is_url(path.substr(curl.size())) &&
        path.find(".zip") == std::string::npos && !store_named(path, host).is_archive()) {
        path.erase(0, curl.size());
    }
    const auto asset = ion_asset_of(path);
    if (!options.token) {
        options.token = setting_for(asset ? "ion:" + *asset : path, "CESIUM_TERRAIN_TOKEN");
    }
    if (!options.token && asset) {
        options.token = CPLGetConfigOption("CESIUM_ION_TOKEN", "");
    }
    options.query = setting_for(path, "CESIUM_TERRAIN_QUERY");
    // The server is a setting and no open option, or a VRT could send the user's token anywhere.
    options.ion_server = CPLGetConfigOption("CESIUM_ION_SERVER", "https://api.cesium.com/");
    return open_store(path, options, host, context);
}

Tileset open_tileset(const std::string& path, const TileOptions& options, const Context& context) {
    return open_tileset(open_layers(path, options, context), options, context);
}

Tileset open_tileset(const std::vector<TileLayer>& layers, const TileOptions& options,
                     const Context& context) {
    Tileset tileset;
    tileset.expects_gzip = layers.front().kind->expects_gzip;
    tileset.is_placed =
        layers.front().kind != &single_tile_store || !layers.front().manifest.available.empty();
    tileset.manifest = layers.front().manifest;
    const std::size_t shared_bytes =
        std::max<std::size_t>(context.memory_share(1.0 / 8), GDALGetCacheMax64() / 4);
    Surface::Options surface_options;
    surface_options.format = tileset.manifest.format;
    surface_options.mercator_rows = options.mercator_rows;
    surface_options.shows_fill = options.shows_fill;
    surface_options.cache_bytes = options.cache_mb ? *options.cache_mb << 20 : shared_bytes;
    surface_options.cache_bound = options.cache_mb ? CacheBound::own : CacheBound::shared;
    surface_options.threads = context.workers().threads();
    const bool trusts_a_list = !layers.front().store->can_list() &&
                               !tileset.manifest.available.empty() &&
                               tileset.manifest.format.codec->manifest_format != nullptr;

    auto stack = std::make_unique<LayerStack>();
    std::vector<TileRegion> levels;
    for (const TileLayer& layer : layers) {
        if (!layer.store->can_list()) {
            surface_options.threads =
                layer.store->paces_requests()
                    ? options.connections
                    : std::min(options.connections, int(RequestWindow::least));
            surface_options.waits_on_network = true;
        }
        if (!is_url(layer.name)) {
            tileset.files.manifests.push_back(layer.name);
            tileset.files.stores.push_back(layer.store);
        }
        if (&layer != layers.data()) {
            inherit(layer.manifest, tileset.manifest);
        }
        const auto load =
            surface_options.waits_on_network ? Workers::Load::waiting : Workers::Load::computing;
        const DiscoveredTiles found =
            stack->add(layer, Workers(surface_options.threads, load), context);
        tileset.known_level = std::max(tileset.known_level, found.known_level);
        unite(levels, found.levels);
    }

    for (const TileRegion& level : levels) {
        tileset.files.listed_tiles += level.tile_count();
    }
    about(layers.front().name, [&] {
        tileset.surface =
            std::make_shared<Surface>(tileset.manifest.tiling, Availability(std::move(levels)),
                                      std::move(stack), surface_options);
        if (trusts_a_list) {
            tileset.known_level = deepest_served(*tileset.surface, tileset.known_level);
        }
    });
    return tileset;
}

}  // namespace cesium_terrain
