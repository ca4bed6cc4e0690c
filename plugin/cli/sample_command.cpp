#include <iostream>

#include "gdal_driver/datasets.hpp"
#include "gdal_driver/sampling/point_text.hpp"
#include "gdal_driver/sampling/sample_layers.hpp"
#include "plugin/cli/commands.hpp"
#include "plugin/cli/option_flags.hpp"

namespace cesium_terrain {
namespace {

struct Arguments {
    std::string terrain;
    std::vector<std::string> terrain_options;
    LayerSampling job;
};

void run(const Arguments& arguments) {
    const auto terrain =
        TerrainDataset::open(arguments.terrain, to_string_list(arguments.terrain_options).List());
    const LayerSampling& job = arguments.job;
    if (job.input.empty() || job.input == "-") {
        const auto crs = job.crs.empty() ? std::nullopt : std::optional(crs_from_user(job.crs));
        std::ios::sync_with_stdio(false);
        sample_lines(Draper(*terrain, crs ? &*crs : nullptr), std::cin, std::cout);
        return;
    }
    const SamplingCounts counts = sample_layers(*terrain, job);
    if (counts.off_terrain > 0) {
        std::cerr << counts.off_terrain << " of " << counts.features
                  << " features leave the terrain, and were written without heights\n";
    }
}

}  // namespace

void add_sample_command(CLI::App& app) {
    const auto arguments = std::make_shared<Arguments>();
    LayerSampling& job = arguments->job;
    CLI::App& command =
        *app.add_subcommand("sample", "Heights for points, tables and vector layers");
    command.add_option("TERRAIN", arguments->terrain, "A tileset")->required();
    command.add_option("INPUT", job.input,
                       "A CSV or any OGR layer. Default: \"lon lat\" lines on standard input");
    command.add_option("OUTPUT", job.output, "Its copy with heights. Default: standard output");
    command.add_option("--crs", job.crs, "The input's CRS. Default: its own, else EPSG:4326");
    command.add_option("--layer", job.layer, "The input's layer. Default: all");
    command.add_option("--x-column", job.x_column, "A table's longitude or easting column");
    command.add_option("--y-column", job.y_column, "A table's latitude or northing column");
    command.add_option("--field", job.height_field,
                       "The new field for points. Default: height, or else terrain_height");
    command.add_option("--format", job.format, "The output's OGR driver. Default: by extension");
    command.add_flag("--overwrite", job.overwrite, "Replace OUTPUT if it exists");
    add_option_flags(command, tile_option_table(), "Terrain", arguments->terrain_options);
    command.footer(
        "Examples:\n"
        "  echo 7.42 43.73 | cesium-terrain sample tiles\n"
        "  cesium-terrain sample tiles stations.csv with_heights.csv\n"
        "  cesium-terrain sample tiles roads.gpkg draped.gpkg");
    command.callback([arguments] { run(*arguments); });
}

}  // namespace cesium_terrain
