// CityJSON and CityGML files as they are published: their encodings, CRS names and axis orders.
#pragma once

#include <gdal_priv.h>

#include "gdal_driver/host/options.hpp"
#include "gdal_driver/inputs/buildings/building_formats.hpp"

namespace cesium_terrain {

/// A dataset in memory with one layer for each CRS that the source's files name.
GDALDatasetUniquePtr open_city_models(const BuildingSource& source, const Options& options);

}  // namespace cesium_terrain
