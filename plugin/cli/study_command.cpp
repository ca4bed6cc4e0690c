// cesium-terrain study and cesium-terrain sunlight: the two commands that measure light.

#include <iostream>

#include "gdal_driver/jobs/study/study_job.hpp"
#include "gdal_driver/jobs/sunlight/sunlight_job.hpp"
#include "plugin/cli/progress.hpp"
#include "plugin/cli/scene_command.hpp"

namespace cesium_terrain {
namespace {

int run_study(const Invocation& given) {
    auto request = parse_request<StudyRequest>(given.options.List());
    request.terrain = given.operands[0];
    request.folder = given.operands[1];
    const StudySummary summary =
        make_study(std::move(request), gdal_context(start_progress(given.quiet)));
    std::cout << (given.quiet ? "" : summary.text + '\n');
    return 0;
}

int run_sunlight(const Invocation& given) {
    auto request = parse_request<SunlightRequest>(given.options.List());
    request.terrain = given.operands[0];
    request.output = given.operands[1];
    const std::string summary =
        measure_sunlight(std::move(request), gdal_context(start_progress(given.quiet)));
    std::cerr << (given.quiet ? "" : summary + '\n');
    return 0;
}

}  // namespace

Command study_command() {
    return {.name = "study",
            .summary = "What a new building does to its neighbours' sun, with a report",
            .operands = {scene_operands().front(),
                         {"FOLDER", "Where to write the report, the layers and the rasters"}},
            .options = option_table<StudyRequest>(),
            .examples = {"dem.tif out --buildings town.gpkg --proposal tower.gpkg",
                         "dem.tif out --buildings town.gpkg --proposal tower.gpkg --trees "
                         "canopy.tif --areas gardens.gpkg --date 2027-03-21 --zone Europe/Madrid"},
            .task = Task::measuring,
            .run = run_study};
}

Command sunlight_command() {
    return {.name = "sunlight",
            .summary = "Sun, sky and energy at points and windows, or over walls and roofs",
            .operands = {scene_operands().front(),
                         {"OUT", "The points to write, in any of OGR's formats"}},
            .options = option_table<SunlightRequest>(),
            .examples =
                {"dem.tif out.gpkg --buildings town.gpkg --windows windows.gpkg --time 2027-03-21",
                 "dem.tif roofs.gpkg --buildings town.gpkg --surfaces roofs --time "
                 "2027-01-01/2027-12-31 --weather town.epw"},
            .task = Task::measuring,
            .run = run_sunlight};
}

}  // namespace cesium_terrain
