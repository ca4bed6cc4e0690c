// What gdalmanage and GDALDriver's Delete, Rename and CopyFiles do. Left to itself, GDAL would act
// on a dataset's whole file list: gather all tiles into one folder, or delete a scene's sources.
#pragma once

#include <gdal_priv.h>

namespace cesium_terrain {

void manage_tilesets_with(GDALDriver& driver);

/// For a driver whose datasets have no files of their own.
void refuse_to_manage_with(GDALDriver& driver);

}  // namespace cesium_terrain
