#include "gdal_driver/host/caller.hpp"

#include <cpl_conv.h>
#include <gdal_utils.h>

#include <algorithm>
#include <array>
#include <cstdint>

#if __has_include(<execinfo.h>)
#include <dlfcn.h>
#include <execinfo.h>
#endif

namespace cesium_terrain {
namespace {

bool is_on_stack([[maybe_unused]] void* function) {
#if __has_include(<execinfo.h>)
    std::array<void*, 32> frames{};
    const int count = backtrace(frames.data(), int(frames.size()));
    return std::any_of(frames.begin(), frames.begin() + count, [function](void* frame) {
        // Looking up a symbol is slow, so only addresses shortly after the function's are tried.
        constexpr std::uintptr_t longest_function = 1 << 17;
        Dl_info found{};
        return std::uintptr_t(frame) - std::uintptr_t(function) < longest_function &&
               dladdr(frame, &found) != 0 && found.dli_saddr == function;
    });
#else
    return false;
#endif
}

}  // namespace

bool is_opened_by_vrt() {
    // Both plain and warped VRTs set this on their thread while they open a source.
    return CPLGetThreadLocalConfigOption("CPL_ALLOW_VSISTDIN", nullptr) != nullptr;
}

bool is_called_by_buildvrt() {
    return is_on_stack(reinterpret_cast<void*>(&GDALBuildVRT));
}

bool is_called_by_warp() {
    return is_on_stack(reinterpret_cast<void*>(&GDALWarp));
}

}  // namespace cesium_terrain
