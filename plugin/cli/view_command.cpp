// cesium-terrain view: draws one picture in perspective, or numbered frames.

#include <filesystem>
#include <iomanip>
#include <iostream>

#include "gdal_driver/host/staged_output.hpp"
#include "gdal_driver/jobs/view/view_job.hpp"
#include "plugin/cli/progress.hpp"
#include "plugin/cli/scene_command.hpp"

namespace cesium_terrain {
namespace {

/// town.png becomes town_0001.png.
std::string numbered(const std::filesystem::path& path, int frame) {
    return (path.parent_path() / concat(path.stem().string(), '_', std::setw(4), std::setfill('0'),
                                        frame + 1, path.extension().string()))
        .string();
}

int run_view(const Invocation& given) {
    ViewRequest request;
    request.terrain = given.operands[0];
    request.buildings.stops_at_unknown_fields = true;
    request = parse_request(given.options.List(), request);
    ViewJob job(request, gdal_context());
    std::vector<RasterOutput> outputs(
        request.frame_count.value_or(1),
        parse_request(given.options.List(), RasterOutput{given.operands[1]}));
    for (int frame = 0; frame < std::ssize(outputs); ++frame) {
        RasterOutput& output = outputs[frame];
        output.path = request.frame_count ? numbered(output.path, frame) : output.path;
        refuse_to_replace(output.path, output.overwrite, job.files());
    }
    const Progress progress = start_progress(given.quiet);
    const Progress within_frame = start_progress(true);
    for (int frame = 0; frame < std::ssize(outputs); ++frame) {
        write_raster(*job.draw(frame), outputs[frame], job.files(), within_frame);
        progress.report(double(frame + 1) / double(outputs.size()));
    }
    if (!given.quiet && !job.building_summary().empty()) {
        std::cerr << job.building_summary() << '\n';
    }
    return 0;
}

}  // namespace

Command view_command() {
    return {
        .name = "view",
        .summary = "The same scene in perspective",
        .operands = scene_operands(),
        .options = joined(option_table<RasterOutput>(), option_table<ViewRequest>()),
        .examples = {"tiles town.png --buildings buildings.gpkg",
                     "tiles street.png --buildings buildings.gpkg --eye 7.42,43.735 --heading 30",
                     "dem.tif orbit.png --frames 36 --lines track.gpx"},
        .task = Task::viewing,
        .run = run_view};
}

}  // namespace cesium_terrain
