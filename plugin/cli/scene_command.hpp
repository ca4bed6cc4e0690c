// What the commands that draw a scene have in common.
#pragma once

#include "gdal_driver/host/write_raster.hpp"
#include "gdal_driver/jobs/scene/scene_options.hpp"
#include "plugin/cli/command.hpp"

namespace cesium_terrain {

inline std::vector<Command::Operand> scene_operands() {
    return {{"TERRAIN", "A tileset, any DEM, flat, or flat:HEIGHT"},
            {"OUT", "The raster to write, in any of GDAL's formats"}};
}

inline std::vector<Command::Group> scene_groups(const Command::Group& own) {
    return {{"Output", option_table<RasterOutput>()}, own, {"Scene", scene_option_table()}};
}

/// The flags, with the program's own default. A dataset only warns of unknown fields, since it may
/// be part of a stored VRT or project, which nobody is there to mend.
inline CPLStringList scene_options(const Invocation& given) {
    CPLStringList options = given.options;
    if (options.FindName("UNKNOWN_FIELDS") < 0) {
        options.AddNameValue("UNKNOWN_FIELDS", "stop");
    }
    return options;
}

}  // namespace cesium_terrain
