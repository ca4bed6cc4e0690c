// cesium-terrain shade: draws a map into a file.

#include <iostream>

#include "gdal_driver/drivers/shade/shade_dataset.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/staged_output.hpp"
#include "gdal_driver/jobs/scene/loaded_scene.hpp"
#include "gdal_driver/jobs/shade/shade_job.hpp"
#include "plugin/cli/progress.hpp"
#include "plugin/cli/scene_command.hpp"

namespace cesium_terrain {
namespace {

int run_shade(const Invocation& given) {
    const std::string& terrain = given.operands[0];
    const auto output = parse_request(given.options.List(), RasterOutput{given.operands[1]});
    refuse_to_replace(output.path, output.overwrite, {terrain});
    // These differ from a dataset's defaults, which must suit stored VRTs and projects too.
    CPLStringList options = given.options;
    options.SetNameValue("UNKNOWN_FIELDS",
                         given.options.FetchNameValueDef("UNKNOWN_FIELDS", "stop"));
    options.SetNameValue("FULL_SIZE", given.options.FetchNameValueDef("FULL_SIZE", "NO"));
    const auto scene = ShadeDataset::open(terrain, options.List());
    write_raster(*scene, output, files_of(*scene), start_progress(given.quiet));
    const std::string summary = contents_summary([&](const char* name) {
        const char* value = scene->GetMetadataItem(name);
        return value != nullptr ? value : "";
    });
    if (!summary.empty() && !given.quiet) {
        std::cerr << summary << '\n';
    }
    return 0;
}

}  // namespace

Command shade_command() {
    ShadeRequest defaults;
    defaults.grid.is_full_size = false;
    return {
        .name = "shade",
        .summary = "A map of terrain and buildings, with sun and shadows",
        .operands = scene_operands(),
        .options = joined(option_table<RasterOutput>(), option_table("", defaults)),
        .examples = {"tiles town.png --buildings buildings.gpkg",
                     "dem.tif shadow.tif --layer shadow --time 2027-03-21T15:00+01:00",
                     "flat hours.tif --buildings city.osm.pbf --layer sun-hours --time 2027-06-21"},
        .task = Task::drawing,
        .run = run_shade};
}

}  // namespace cesium_terrain
