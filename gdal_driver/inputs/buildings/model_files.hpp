// The files of buildings that OGR cannot read as they are. Each becomes a dataset in memory.
#pragma once

#include <gdal_priv.h>

#include "gdal_driver/inputs/buildings/building_formats.hpp"
#include "gdal_driver/inputs/buildings/building_request.hpp"

namespace cesium_terrain {

/// CityJSON or CityGML, with one layer for each CRS that the source's files name.
GDALDatasetUniquePtr open_city_models(const BuildingSource& source, const BuildingRequest& request,
                                      const Context& context);

/// The solids of a model in OBJ, glTF or GLB.
GDALDatasetUniquePtr open_mesh(const BuildingSource& source, const BuildingRequest& request,
                               const Context& context);

/// The solids of a drawing. Null for a plan that OGR can read as it is.
GDALDatasetUniquePtr open_dxf_model(const std::string& path, const BuildingRequest& request,
                                    const Context& context);

}  // namespace cesium_terrain
