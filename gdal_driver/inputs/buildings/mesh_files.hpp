// Models in OBJ, glTF and GLB. Assimp reads their meshes, but in single precision, which holds a
// UTM northing only to half a metre. So the large offsets are kept from it, and are added
// afterwards.
#pragma once

#include <gdal_priv.h>

#include "gdal_driver/host/options.hpp"
#include "gdal_driver/inputs/buildings/building_formats.hpp"

namespace cesium_terrain {

/// The model's solids, as a layer in memory.
GDALDatasetUniquePtr open_mesh(const BuildingSource& source, const Options& options);

}  // namespace cesium_terrain
