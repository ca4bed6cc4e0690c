// Opens a tileset with GDAL's files and settings, as its layers or as one surface.
#pragma once

#include "core/stores/store.hpp"
#include "core/terrain/surface.hpp"
#include "gdal_driver/host/gdal_context.hpp"
#include "gdal_driver/inputs/tilesets/tile_options.hpp"

namespace cesium_terrain {

/// The files of a tileset that is not on a server. Its tiles are listed only on demand.
struct TilesetFiles {
    std::vector<std::string> manifests;
    std::vector<std::shared_ptr<const TileStore>> stores;
    std::int64_t listed_tiles = 0;

    std::vector<std::string> list() const;
};

/// What a name turned out to hold.
struct Tileset {
    std::shared_ptr<const Surface> surface;
    Manifest manifest;    ///< The top layer's, with every layer's attribution and extensions.
    int known_level = 0;  ///< The deepest that is known to exist; a server may have more.
    TilesetFiles files;
    bool is_placed = true;      ///< False for a single tile from nobody knows where.
    bool expects_gzip = false;  ///< Its store's servers declare gzip by themselves.
};

/// As open_store(). Here, and nowhere behind it, tokens and queries are read from GDAL's settings.
std::vector<TileLayer> open_layers(std::string path, StoreOptions options, const Context& context);

/// Opens whatever a store recognises.
Tileset open_tileset(const std::string& path, const TileOptions& options, const Context& context);
Tileset open_tileset(const std::vector<TileLayer>& layers, const TileOptions& options,
                     const Context& context);

}  // namespace cesium_terrain
