#pragma once

#include <gdal_priv.h>

#include <string>

#include "gdal_driver/host/gdal_context.hpp"

namespace cesium_terrain {

/// Writes a DEM as a tileset, or a shard's part of one. Returns whether the tileset is finished.
bool write_tileset(GDALDataset& dem, const std::string& path, CSLConstList creation_options,
                   Progress progress);

}  // namespace cesium_terrain
