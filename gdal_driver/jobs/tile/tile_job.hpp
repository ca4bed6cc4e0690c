// The tile job: writes or updates one tileset from many sources.
#pragma once

#include "core/base/context.hpp"
#include "gdal_driver/jobs/tile/tile_report.hpp"
#include "gdal_driver/jobs/tile/tile_request.hpp"

namespace cesium_terrain {

TileReport tile_sources(MosaicRequest request, const Context& context);

}  // namespace cesium_terrain
