// Models in OBJ, glTF and GLB. Assimp reads their meshes, but in single precision, which holds a
// UTM northing only to half a metre. So the large offsets are kept from it, and are added
// afterwards.
#pragma once

#include <gdal_priv.h>

#include "gdal_driver/inputs/buildings/building_formats.hpp"
#include "gdal_driver/inputs/buildings/building_request.hpp"

namespace cesium_terrain {

/// The model's solids, as a layer in memory.
GDALDatasetUniquePtr open_mesh(const BuildingSource& source, const BuildingRequest& request,
                               const Context& context);

}  // namespace cesium_terrain
