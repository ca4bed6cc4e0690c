// cesium-terrain shade: draws a map into a file.

#include <iostream>

#include "gdal_driver/drivers/shade/shade_file.hpp"
#include "gdal_driver/jobs/picture/picture_output.hpp"
#include "gdal_driver/jobs/shade/shade_job.hpp"
#include "plugin/cli/progress.hpp"
#include "plugin/cli/scene_command.hpp"

namespace cesium_terrain {
namespace {

int run_shade(const Invocation& given) {
    const std::string summary =
        shade_to_file(given.operands[0], given.operands[1], given.options.List(),
                      [&] { return start_progress(given.quiet); });
    if (!summary.empty() && !given.quiet) {
        std::cerr << summary << '\n';
    }
    return 0;
}

}  // namespace

Command shade_command() {
    return {
        .name = "shade",
        .summary = "A map of terrain and buildings, with sun and shadows",
        .operands = scene_operands(),
        .options = joined(option_table<PictureOutput>(), option_table("", shade_file_defaults())),
        .examples = {"tiles town.png --buildings buildings.gpkg",
                     "dem.tif shadow.tif --layer shadow --time 2027-03-21T15:00+01:00",
                     "flat hours.tif --buildings city.osm.pbf --layer sun-hours --time 2027-06-21",
                     "tiles day.gif --buildings buildings.gpkg --time 2027-06-21 --figure"},
        .task = Task::drawing,
        .run = run_shade};
}

}  // namespace cesium_terrain
