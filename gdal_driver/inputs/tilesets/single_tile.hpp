#pragma once

#include "gdal_driver/inputs/tilesets/layer.hpp"

namespace cesium_terrain {

/// Whether `path` names one tile rather than a tileset.
bool is_single_tile(const std::string& path);

/// A layer of one tile. Its `available` is empty if nothing says where that tile lies.
TileLayer open_single_tile(const std::string& path, const StoreOptions& options);

}  // namespace cesium_terrain
