#include "plugin/cli/mapped_dem.hpp"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "gdal_driver/scene/dem_chunks.hpp"
#include "gdal_driver/stores/url.hpp"
#include "plugin/cli/words.hpp"

namespace cesium_terrain {
namespace {

std::string last_words;

/// The signal comes from within a copy of pixels, which holds none of the C library's locks.
[[maybe_unused]] void end_with_message(int /*signal*/) {
    static std::mutex first_thread;
    first_thread.lock();
    std::fputs(last_words.c_str(), stderr);
    std::_Exit(exit_failure);
}

}  // namespace

void allow_mapping(const std::string& dem) {
    if (CPLGetConfigOption(map_dem_setting, nullptr) == nullptr) {
        CPLSetConfigOption(map_dem_setting, "YES");
    }
    last_words = concat(program_name, ": ", without_secrets(dem),
                        ": was cut short or became unreadable while it was in use\n");
#ifdef SIGBUS
    std::signal(SIGBUS, end_with_message);
#endif
}

}  // namespace cesium_terrain
