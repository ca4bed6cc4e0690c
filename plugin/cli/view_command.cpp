// cesium-terrain view: draws a picture in perspective, or frames in motion.

#include <iostream>

#include "gdal_driver/jobs/picture/picture_output.hpp"
#include "gdal_driver/jobs/view/view_file.hpp"
#include "gdal_driver/jobs/view/view_request.hpp"
#include "plugin/cli/progress.hpp"
#include "plugin/cli/scene_command.hpp"

namespace cesium_terrain {
namespace {

int run_view(const Invocation& given) {
    const std::string summary =
        view_to_file(given.operands[0], given.operands[1], given.options.List(),
                     [&] { return start_progress(given.quiet); });
    if (!summary.empty() && !given.quiet) {
        std::cerr << summary << '\n';
    }
    return 0;
}

}  // namespace

Command view_command() {
    return {
        .name = "view",
        .summary = "The same scene in perspective",
        .operands = scene_operands(),
        .options = joined(option_table<PictureOutput>(), option_table<ViewRequest>()),
        .examples = {"tiles town.png --buildings buildings.gpkg",
                     "tiles street.png --buildings buildings.gpkg --eye 7.42,43.735 --heading 30",
                     "dem.tif orbit.webp --frames 36 --lines track.gpx",
                     "tiles sun.png --buildings buildings.gpkg --layer sun-hours --time 2027-03-21 "
                     "--figure"},
        .task = Task::viewing,
        .run = run_view};
}

}  // namespace cesium_terrain
