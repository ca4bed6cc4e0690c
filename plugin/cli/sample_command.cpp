// The command `cesium-terrain sample`.

#include <iostream>

#include "gdal_driver/drivers/terrain/terrain_to_sample.hpp"
#include "gdal_driver/inputs/tilesets/tile_options.hpp"
#include "gdal_driver/jobs/sample/point_text.hpp"
#include "plugin/cli/command.hpp"
#include "plugin/cli/progress.hpp"

namespace cesium_terrain {
namespace {

int run_sample(const Invocation& given) {
    const auto request = parse_request<SampleRequest>(
        given.options.List(), {.input = given.operands[1], .output = given.operands[2]});
    Context context = gdal_context();
    const TerrainInput terrain = terrain_to_sample(nullptr, given.operands[0], given.options.List(),
                                                   request.terrain_unit_m, context);
    if (request.input.empty() || request.input == "-") {
        if (!request.output.empty() && request.output != "-") {
            throw Error(
                request.output,
                ": the heights of standard input's lines go to standard output; redirect that");
        }
        std::ios::sync_with_stdio(false);
        sample_lines(terrain, request, context, std::cin, std::cout);
        return 0;
    }
    context.progress = start_progress(true);
    const SampleCounts counts = sample_layers(terrain, request, context);
    if (counts.off_terrain > 0 && !given.quiet) {
        std::cerr << counts.off_terrain << " of " << counts.features
                  << " features leave the terrain, and were written without heights\n";
    }
    return 0;
}

}  // namespace

Command sample_command() {
    return {.name = "sample",
            .summary = "Heights for points, tables and vector layers",
            .operands = {{"TERRAIN", "A tileset or a DEM"},
                         {"INPUT",
                          "A CSV or any OGR layer. Default: \"lon lat\" lines on standard input",
                          false},
                         {"OUTPUT", "Its copy with heights. Default: standard output", false}},
            .options = joined(option_table<SampleRequest>(), option_table<TileOptions>("Tileset")),
            .examples = {"tiles < points.txt", "dem.tif stations.csv with_heights.csv",
                         "tiles roads.gpkg draped.gpkg"},
            .task = Task::sampling,
            .run = run_sample};
}

}  // namespace cesium_terrain
