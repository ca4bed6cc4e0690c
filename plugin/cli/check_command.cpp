#include <iostream>
#include <set>

#include "gdal_driver/jobs/check/check_tileset.hpp"
#include "plugin/cli/command.hpp"

namespace cesium_terrain {
namespace {

const OptionTable report_table = {{"JSON", OptionType::flag, "Print the findings as JSON"}};

int run_check(const Invocation& given) {
    const Report report =
        check_tileset(given.operands[0], TileOptions::parse(given.options.List()), {});
    if (!given.quiet) {
        const bool as_json =
            Options(report_table, given.options.List()).flag("JSON").value_or(false);
        std::cout << (as_json ? report.json() : report.text());
    }
    return report.has_faults() ? 1 : 0;
}

}  // namespace

Command check_command() {
    OptionTable access = tile_option_table();
    const std::set<std::string> relevant = {"PROJECTION", "SCHEME", "TOKEN", "HEADER",
                                            "CONNECTIONS"};
    std::erase_if(access, [&](const OptionSpec& spec) { return !relevant.contains(spec.name); });
    return {.name = "check",
            .summary = "Why a tileset fails in Cesium, and how to mend it",
            .operands = {{"TILESET", "A folder, layer.json, MBTiles file or URL"}},
            .groups = {{"Output", report_table}, {"Tileset", access}},
            .examples = {"tiles", "https://example.com/terrain/ --json"},
            .task = Task::checking,
            .run = run_check};
}

}  // namespace cesium_terrain
