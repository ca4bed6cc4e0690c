// cesium-terrain check: prints the check job's report, as text or as JSON.

#include <iostream>

#include "gdal_driver/host/gdal_context.hpp"
#include "gdal_driver/jobs/check/check_tileset.hpp"
#include "plugin/cli/command.hpp"

namespace cesium_terrain {
namespace {

struct CheckFlags {
    bool as_json = false;
    CheckRequest request;

    void declare(OptionSet& options) {
        options.group("Output");
        options.flag("JSON", as_json, "Print the findings as JSON");
        options.group("Tileset");
        request.declare(options);
    }
};

int run_check(const Invocation& given) {
    const auto flags =
        parse_request<CheckFlags>(given.options.List(), {.request = {given.operands[0]}});
    const Report report = check_tileset(flags.request, gdal_context());
    if (!given.quiet) {
        std::cout << (flags.as_json ? report.json() : report.text());
    }
    return report.has_faults() ? 1 : 0;
}

}  // namespace

Command check_command() {
    return {.name = "check",
            .summary = "Why a tileset fails in Cesium, and how to mend it",
            .operands = {{"TILESET", "A folder, layer.json, MBTiles file or URL"}},
            .options = option_table<CheckFlags>(),
            .examples = {"tiles", "https://example.com/terrain/ --json"},
            .task = Task::checking,
            .run = run_check};
}

}  // namespace cesium_terrain
