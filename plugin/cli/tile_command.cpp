// cesium-terrain tile and cesium-terrain copy: the two commands that write tilesets.

#include <iostream>

#include "gdal_driver/host/gdal_context.hpp"
#include "gdal_driver/jobs/copy/copy_job.hpp"
#include "gdal_driver/jobs/tile/tile_job.hpp"
#include "plugin/cli/command.hpp"
#include "plugin/cli/progress.hpp"

namespace cesium_terrain {
namespace {

int tell(const TileReport& report, bool quiet) {
    if (!quiet || report.is_estimate) {
        std::cout << report.text();
    }
    return 0;
}

int run_tile(const Invocation& given) {
    auto request = parse_request<MosaicRequest>(given.options.List());
    request.sources.assign(given.operands.begin(), given.operands.end() - 1);
    request.destination = given.operands.back();
    const Context context =
        gdal_context(start_progress(given.quiet || request.dry_run, ProgressStyle::time_left));
    return tell(tile_sources(std::move(request), context), given.quiet);
}

int run_copy(const Invocation& given) {
    const auto request =
        parse_request<CopyRequest>(given.options.List(), {given.operands[0], given.operands[1]});
    return tell(
        copy_tiles(request, gdal_context(start_progress(given.quiet, ProgressStyle::time_left))),
        given.quiet);
}

}  // namespace

Command tile_command() {
    return {
        .name = "tile",
        .summary = "One tileset from many sources, written or brought up to date",
        .operands =
            {{.name = "SOURCE",
              .help =
                  "DEMs, folders, lists, recipes or tilesets. The finest wins, and then the later",
              .repeats = true},
             {"TILESET", "A folder, or an .mbtiles, .pmtiles or .zip file"}},
        .options = option_table<MosaicRequest>(),
        .examples = {"world.tif country/*.tif town-lidar/ terrain.mbtiles",
                     "--update world.tif country/*.tif town-lidar/ new-survey.tif terrain.mbtiles",
                     "dem.tif tiles --vertical-crs EGM96 --max-error 1 --water lakes.gpkg"},
        .task = Task::tiling,
        .run = run_tile};
}

Command copy_command() {
    return {.name = "copy",
            .summary = "Tiles from one store to another, whole or cut, with a right layer.json",
            .operands = {{"SOURCE", "Any tileset"},
                         {"TILESET", "A folder, or an .mbtiles, .pmtiles or .zip file"}},
            .options = option_table<CopyRequest>(),
            .examples = {"terrain.mbtiles tiles",
                         "terrain.mbtiles town.zip --extent 7.4,46.9,7.5,47 --maxzoom 15"},
            .task = Task::copying,
            .run = run_copy};
}

}  // namespace cesium_terrain
