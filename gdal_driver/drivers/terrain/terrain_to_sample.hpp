// Opens the terrain of the sample job, for the program and the Python package alike.
#pragma once

#include "gdal_driver/inputs/rasters/terrain_input.hpp"

namespace cesium_terrain {

/// Takes `dataset`, which stays the caller's, or if that is null opens `name`. What no other raster
/// driver claims is taken for a tileset, and gets the open options among `given`. Throws for what
/// has no heights or no place.
TerrainInput terrain_to_sample(GDALDataset* dataset, const std::string& name, CSLConstList given,
                               std::optional<double> unit_m, const Context& context);

}  // namespace cesium_terrain
