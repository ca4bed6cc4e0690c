#pragma once

#include <string>

#include "gdal_driver/host/gdal_context.hpp"
#include "gdal_driver/inputs/tilesets/tile_options.hpp"
#include "gdal_driver/jobs/check/report.hpp"

namespace cesium_terrain {

/// Reads every tile, and reports what would go wrong in Cesium. Throws if there is no tileset.
Report check_tileset(const std::string& name, const TileOptions& options, Progress progress);

}  // namespace cesium_terrain
