#include <cpl_conv.h>
#include <gdal.h>

#include <algorithm>
#include <iostream>

#include "core/text.hpp"
#include "gdal_driver/drivers.hpp"
#include "plugin/cli/commands.hpp"

namespace {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;
constexpr std::int64_t block_cache_bytes = 96 << 20;

/// The arguments from last to first, as CLI11 takes them. "--extent 1 2 3 4", which GDAL's users
/// are used to, becomes "--extent 1,2,3,4".
std::vector<std::string> reversed_arguments(int argc, char** argv) {
    std::vector<std::string> words(argv + 1, argv + argc);
    for (auto flag = words.begin(); words.end() - flag > 4; ++flag) {
        if (*flag == "--extent" && std::all_of(flag + 1, flag + 5, cesium_terrain::parse_number)) {
            flag[1] = cesium_terrain::join({flag + 1, flag + 5}, ",");
            words.erase(flag + 2, flag + 5);
        }
    }
    return {words.rbegin(), words.rend()};
}

int run(int argc, char** argv) {
    using namespace cesium_terrain;
    CLI::App app("Heights and pictures from Cesium terrain.", "cesium-terrain");
    app.set_version_flag("--version", concat("cesium-terrain " PROGRAM_VERSION ", GDAL ",
                                             GDALVersionInfo("RELEASE_NAME")));
    app.require_subcommand(1);
    add_sample_command(app);
    add_shade_command(app);
    add_view_command(app);
    add_check_command(app);
    app.parse_complete_callback([] {
        // Ours first: a driver that is registered late is asked last.
        register_drivers();
        GDALAllRegister();
        // These commands pass over each block once, so GDAL's 5% of the memory would only go to
        // waste.
        if (CPLGetConfigOption("GDAL_CACHEMAX", nullptr) == nullptr) {
            GDALSetCacheMax64(block_cache_bytes);
        }
    });
    try {
        app.parse(reversed_arguments(argc, argv));
    } catch (const CLI::RuntimeError& outcome) {
        return outcome.get_exit_code();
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
