// Measures how far a tileset's surface is from a DEM's own pixels.
#pragma once

#include "core/tiler/check/report.hpp"
#include "gdal_driver/inputs/tilesets/tileset.hpp"
#include "gdal_driver/jobs/tile/tile_request.hpp"

namespace cesium_terrain {

/// `given` says what the DEM's numbers mean. If nothing tells its datum, it is that of the
/// tileset's sources. Throws if the two have no place in common.
Report::Accuracy compare_with_dem(const Tileset& tileset, const std::string& dem_name,
                                  const HeightOptions& given, const Context& context);

}  // namespace cesium_terrain
