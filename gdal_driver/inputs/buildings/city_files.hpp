// CityJSON and CityGML files as they are published: their encodings, CRS names and axis orders.
#pragma once

#include <gdal_priv.h>

#include "gdal_driver/inputs/buildings/building_formats.hpp"
#include "gdal_driver/inputs/buildings/building_request.hpp"

namespace cesium_terrain {

/// A dataset in memory with one layer for each CRS that the source's files name.
GDALDatasetUniquePtr open_city_models(const BuildingSource& source, const BuildingRequest& request,
                                      const Context& context);

}  // namespace cesium_terrain
