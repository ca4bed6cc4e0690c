// Drawings in DXF that are models, made of 3DFACEs and polyface meshes, in blocks or not.
#pragma once

#include <gdal_priv.h>

#include <string>

#include "gdal_driver/inputs/buildings/building_request.hpp"

namespace cesium_terrain {

/// The drawing's solids, as a layer in memory. Null for a plan that OGR can read as it is.
GDALDatasetUniquePtr open_dxf_model(const std::string& path, const BuildingRequest& request,
                                    const Context& context);

}  // namespace cesium_terrain
