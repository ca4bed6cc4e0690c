#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/terrain/manifest.hpp"
#include "core/terrain/surface.hpp"
#include "gdal_driver/tiles/tile_options.hpp"

namespace cesium_terrain {

/// What a path turned out to hold.
struct Tileset {
    std::shared_ptr<const Surface> surface;
    Manifest manifest;
    std::vector<std::string> files;  ///< Without the tiles of a folder, which may be millions.
    bool is_placed = true;           ///< False for a single tile from nobody knows where.
};

/// Opens a folder, a layer.json or a single tile.
Tileset open_tileset(const std::string& path, const TileOptions& options);

/// Whether the file or folder is terrain, if perhaps damaged. Strict, and cheap for other files.
bool is_tileset(const std::string& path, bool path_is_folder);

}  // namespace cesium_terrain
