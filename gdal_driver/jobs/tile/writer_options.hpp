// SHIM: use option_table<TileRequest>() instead.
#pragma once

#include "gdal_driver/jobs/tile/tile_request.hpp"

namespace cesium_terrain {

inline OptionTable writer_option_table() {
    return option_table<TileRequest>();
}

}  // namespace cesium_terrain
