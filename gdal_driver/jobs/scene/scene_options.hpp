// SHIM: use option_table<ShadeRequest>() of gdal_driver/jobs/shade/shade_job.hpp.
#pragma once

#include "gdal_driver/jobs/shade/shade_job.hpp"

namespace cesium_terrain {

inline OptionTable shade_option_table() {
    return option_table<ShadeRequest>();
}

}  // namespace cesium_terrain
