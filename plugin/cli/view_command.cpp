#include <filesystem>
#include <iomanip>
#include <iostream>

#include "gdal_driver/errors.hpp"
#include "gdal_driver/scene/scene_options.hpp"
#include "gdal_driver/staged_output.hpp"
#include "gdal_driver/view/shoot.hpp"
#include "gdal_driver/view/view_options.hpp"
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

/// town.png becomes town_0001.png.
std::string numbered(const std::filesystem::path& path, int frame) {
    return (path.parent_path() / concat(path.stem().string(), '_', std::setw(4), std::setfill('0'),
                                        frame + 1, path.extension().string()))
        .string();
}

void run(const Arguments& arguments) {
    Shoot shoot(arguments.terrain, arguments.options);
    std::vector<RasterOutput> outputs(shoot.frame_count().value_or(1), arguments.output);
    for (int frame = 0; frame < std::ssize(outputs); ++frame) {
        RasterOutput& output = outputs[frame];
        output.path = shoot.frame_count() ? numbered(output.path, frame) : output.path;
        refuse_to_replace(output.path, output.overwrite, shoot.files());
    }
    const GDALProgressFunc progress = start_progress(arguments.quiet);
    for (int frame = 0; frame < std::ssize(outputs); ++frame) {
        write_raster(*shoot.draw(frame), outputs[frame], shoot.files(), nullptr);
        if (progress(double(frame + 1) / double(outputs.size()), "", nullptr) == 0) {
            throw Error("interrupted after ", outputs[frame].path);
        }
    }
    if (!arguments.quiet && !shoot.building_summary().empty()) {
        std::cerr << shoot.building_summary() << '\n';
    }
}

}  // namespace

void add_view_command(CLI::App& app) {
    const auto arguments = std::make_shared<Arguments>();
    CLI::App& command = *app.add_subcommand("view", "The same scene in perspective");
    command.add_option("TERRAIN", arguments->terrain, "A tileset, any DEM, flat, or flat:HEIGHT")
        ->required();
    add_output_flags(command, arguments->output, arguments->quiet);
    add_option_flags(command, view_option_table(), "View", arguments->options);
    add_option_flags(command, scene_option_table(), "Scene", arguments->options);
    command.footer(
        "Examples:\n"
        "  cesium-terrain view tiles town.png --buildings buildings.gpkg\n"
        "  cesium-terrain view tiles street.png --buildings buildings.gpkg --eye 7.42,43.735 "
        "--heading 30\n"
        "  cesium-terrain view dem.tif orbit.png --frames 36 --lines track.gpx");
    command.callback([arguments] { run(*arguments); });
}

}  // namespace cesium_terrain
