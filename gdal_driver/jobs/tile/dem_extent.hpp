// Where a DEM lies on the globe, and how fine it is.
#pragma once

#include <gdal_priv.h>

#include "core/geo/tiling.hpp"

namespace cesium_terrain {

/// West is greater than east if the DEM crosses the antimeridian. Throws if it has no place.
LonLatBox bounds_on_globe(GDALDataset& dem);

/// The first level whose posts are as close together as the DEM's pixels.
int lossless_level(GDALDataset& dem, const Tiling& tiling);

}  // namespace cesium_terrain
