#include <gdal.h>

#include <iostream>

#include "core/text.hpp"
#include "gdal_driver/tiles/terrain_driver.hpp"
#include "plugin/cli/commands.hpp"

namespace {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

int run(int argc, char** argv) {
    using namespace cesium_terrain;
    CLI::App app("Heights and pictures from Cesium terrain.", "cesium-terrain");
    app.set_version_flag("--version", concat("cesium-terrain " PROGRAM_VERSION ", GDAL ",
                                             GDALVersionInfo("RELEASE_NAME")));
    app.require_subcommand(1);
    add_sample_command(app);
    app.parse_complete_callback([] {
        // Ours first: a driver that is registered late is asked last.
        register_terrain_driver();
        GDALAllRegister();
    });
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : exit_usage;
    }
    return 0;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        return run(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "cesium-terrain: " << error.what() << '\n';
        return exit_failure;
    }
}
