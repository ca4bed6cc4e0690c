#include <iostream>
#include <set>

#include "gdal_driver/check/check_tileset.hpp"
#include "gdal_driver/datasets.hpp"
#include "gdal_driver/tiles/terrain_dataset.hpp"
#include "plugin/cli/commands.hpp"
#include "plugin/cli/option_flags.hpp"

namespace cesium_terrain {
namespace {

struct Arguments {
    std::string tileset;
    std::vector<std::string> options;
    bool json = false;
    bool quiet = false;
};

void run(const Arguments& arguments) {
    const std::string path =
        without_prefix(arguments.tileset, TerrainDataset::driver_name).value_or(arguments.tileset);
    const Report report =
        check_tileset(path, TileOptions::parse(to_string_list(arguments.options).List()));
    if (!arguments.quiet) {
        std::cout << (arguments.json ? report.json() : report.text());
    }
    if (report.has_faults()) {
        throw CLI::RuntimeError(1);
    }
}

}  // namespace

void add_check_command(CLI::App& app) {
    const auto arguments = std::make_shared<Arguments>();
    CLI::App& command =
        *app.add_subcommand("check", "Why a tileset fails in Cesium, and how to mend it");
    command.add_option("TILESET", arguments->tileset, "A folder, layer.json, MBTiles file or URL")
        ->required();
    command.add_flag("--json", arguments->json, "Print the findings as JSON");
    command.add_flag("-q,--quiet", arguments->quiet, "Print nothing; the status is 1 on faults");
    OptionTable access = tile_option_table();
    const std::set<std::string> relevant = {"PROJECTION", "SCHEME",      "TOKEN",
                                            "HEADER",     "CONNECTIONS", "ION_SERVER"};
    std::erase_if(access, [&](const OptionSpec& spec) { return !relevant.contains(spec.name); });
    add_option_flags(command, access, "Tileset", arguments->options);
    command.footer(
        "Examples:\n"
        "  cesium-terrain check tiles\n"
        "  cesium-terrain check https://example.com/terrain/ --json");
    command.callback([arguments] { run(*arguments); });
}

}  // namespace cesium_terrain
