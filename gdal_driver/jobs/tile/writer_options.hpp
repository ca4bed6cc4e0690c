#pragma once

#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

/// The creation options of the CesiumTerrain driver.
const OptionTable& writer_option_table();

/// Which part of the work a run does.
struct Share {
    enum class Kind { whole, shard, finish };

    Kind kind = Kind::whole;
    std::size_t index = 0;  ///< From 0.
    std::size_t count = 1;
    bool keeps_earlier_work = false;

    static Share parse(const Options& options);
};

}  // namespace cesium_terrain
