// The sample job: copies a vector file or a table with the heights of a tileset or a DEM.
#pragma once

#include "gdal_driver/inputs/rasters/terrain_input.hpp"
#include "gdal_driver/jobs/sample/sample_request.hpp"

namespace cesium_terrain {

/// Copies the input's features with the terrain's Z. Points also get it as a field.
SampleCounts sample_layers(const TerrainInput& terrain, const SampleRequest& request,
                           const Context& context);

}  // namespace cesium_terrain
