// The tile job: writes a DEM or another tileset as a tileset.
#pragma once

#include <gdal_priv.h>

#include "gdal_driver/host/gdal_context.hpp"
#include "gdal_driver/jobs/tile/tile_request.hpp"

namespace cesium_terrain {

TileResult write_tileset(GDALDataset& dem, const std::string& path, const TileRequest& request,
                         const Context& context);

}  // namespace cesium_terrain
