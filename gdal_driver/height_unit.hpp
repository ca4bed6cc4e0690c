#pragma once

#include <gdal_priv.h>

namespace cesium_terrain {

/// The metres in one unit of a DEM's heights, going by its band's unit or its vertical CRS.
/// Throws if GDAL would misread them.
double declared_height_unit_m(GDALDataset& dem);

}  // namespace cesium_terrain
