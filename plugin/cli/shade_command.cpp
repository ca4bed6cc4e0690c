#include <iostream>

#include "gdal_driver/datasets.hpp"
#include "gdal_driver/scene/scene_options.hpp"
#include "gdal_driver/scene/shade_dataset.hpp"
#include "gdal_driver/scene/write_raster.hpp"
#include "gdal_driver/staged_output.hpp"
#include "plugin/cli/commands.hpp"
#include "plugin/cli/option_flags.hpp"
#include "plugin/cli/progress.hpp"

namespace cesium_terrain {
namespace {

struct Arguments {
    std::string terrain;
    std::vector<std::string> options;
    RasterOutput output;
    bool quiet = false;
};

void run(const Arguments& arguments) {
    refuse_to_replace(arguments.output.path, arguments.output.overwrite, {arguments.terrain});
    const auto scene =
        ShadeDataset::open(arguments.terrain, to_string_list(arguments.options).List());
    write_raster(*scene, arguments.output, to_vector(CPLStringList(scene->GetFileList())),
                 start_progress(arguments.quiet));
    if (const char* summary = scene->GetMetadataItem("BUILDINGS");
        summary != nullptr && !arguments.quiet) {
        std::cerr << summary << '\n';
    }
}

}  // namespace

void add_shade_command(CLI::App& app) {
    const auto arguments = std::make_shared<Arguments>();
    CLI::App& command =
        *app.add_subcommand("shade", "A map of terrain and buildings, with sun and shadows");
    command.add_option("TERRAIN", arguments->terrain, "A tileset, any DEM, flat, or flat:HEIGHT")
        ->required();
    add_output_flags(command, arguments->output, arguments->quiet);
    add_option_flags(command, map_option_table(), "Map", arguments->options);
    add_option_flags(command, scene_option_table(), "Scene", arguments->options);
    command.footer(
        "Examples:\n"
        "  cesium-terrain shade tiles town.png --buildings buildings.gpkg\n"
        "  cesium-terrain shade dem.tif shadow.tif --layer shadow --time 2027-03-21T15:00+01:00\n"
        "  cesium-terrain shade flat hours.tif --buildings city.osm.pbf --layer sun-hours --time "
        "2027-06-21");
    command.callback([arguments] { run(*arguments); });
}

}  // namespace cesium_terrain
