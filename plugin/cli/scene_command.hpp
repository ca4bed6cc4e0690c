// What the commands that draw a scene have in common.
#pragma once

#include "gdal_driver/host/write_raster.hpp"
#include "plugin/cli/command.hpp"

namespace cesium_terrain {

inline std::vector<Command::Operand> scene_operands() {
    return {{"TERRAIN", "A tileset, any DEM, flat, or flat:HEIGHT"},
            {"OUT", "The raster to write, in any of GDAL's formats"}};
}

}  // namespace cesium_terrain
