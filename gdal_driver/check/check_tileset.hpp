#pragma once

#include <string>

#include "gdal_driver/check/report.hpp"
#include "gdal_driver/progress.hpp"
#include "gdal_driver/tiles/tile_options.hpp"

namespace cesium_terrain {

/// Reads every tile, and reports what would go wrong in Cesium. Throws if there is no tileset.
Report check_tileset(const std::string& name, const TileOptions& options, Progress progress);

}  // namespace cesium_terrain
