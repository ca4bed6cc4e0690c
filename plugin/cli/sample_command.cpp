#include <iostream>

#include "gdal_driver/drivers/terrain/terrain_dataset.hpp"
#include "gdal_driver/jobs/sample/point_text.hpp"
#include "gdal_driver/jobs/sample/sample_layers.hpp"
#include "plugin/cli/command.hpp"
#include "plugin/cli/progress.hpp"

namespace cesium_terrain {
namespace {

int run_sample(const Invocation& given) {
    const auto terrain = TerrainDataset::open(given.operands[0], given.options.List());
    const auto job =
        LayerSampling::parse(given.operands[1], given.operands[2], given.options.List());
    if (job.input.empty() || job.input == "-") {
        if (!job.output.empty() && job.output != "-") {
            throw Error(
                job.output,
                ": the heights of standard input's lines go to standard output; redirect that");
        }
        const auto crs = job.crs.empty() ? std::nullopt : std::optional(crs_from_user(job.crs));
        std::ios::sync_with_stdio(false);
        sample_lines(Draper(*terrain, crs ? &*crs : nullptr), job, std::cin, std::cout);
        return 0;
    }
    const SamplingCounts counts = sample_layers(*terrain, job, start_progress(true));
    if (counts.off_terrain > 0 && !given.quiet) {
        std::cerr << counts.off_terrain << " of " << counts.features
                  << " features leave the terrain, and were written without heights\n";
    }
    return 0;
}

}  // namespace

Command sample_command() {
    return {
        .name = "sample",
        .summary = "Heights for points, tables and vector layers",
        .operands = {{"TERRAIN", "A tileset"},
                     {"INPUT",
                      "A CSV or any OGR layer. Default: \"lon lat\" lines on standard input",
                      false},
                     {"OUTPUT", "Its copy with heights. Default: standard output", false}},
        .groups = {{"Input and output", sampling_option_table()}, {"Terrain", tile_option_table()}},
        .examples = {"tiles < points.txt", "tiles stations.csv with_heights.csv",
                     "tiles roads.gpkg draped.gpkg"},
        .task = Task::sampling,
        .run = run_sample};
}

}  // namespace cesium_terrain
