// Measures how far a tileset's surface is from a DEM's own pixels.
#pragma once

#include "core/terrain/surface.hpp"
#include "core/tiler/check/report.hpp"
#include "gdal_driver/jobs/tile/tile_request.hpp"

namespace cesium_terrain {

/// `given` says what the DEM's numbers mean. Throws if the two have no place in common.
Report::Accuracy compare_with_dem(const Surface& surface, const std::string& dem_name,
                                  const HeightOptions& given, const Context& context);

}  // namespace cesium_terrain
