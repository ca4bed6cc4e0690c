#include "gdal_driver/host/caller.hpp"

#include <cpl_conv.h>
#include <gdal_utils.h>

#include <algorithm>
#include <array>
#include <cstdint>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#include <execinfo.h>
#endif

namespace cesium_terrain {
namespace {

using Frames = std::array<void*, 32>;

#ifdef _WIN32

/// The entry in x64's table of functions for the piece that this one was split from, if any.
const RUNTIME_FUNCTION* parent_of(const RUNTIME_FUNCTION& piece, DWORD64 module) {
    // Unwind data has its flags, a count of codes, the codes padded to an even count, and the link.
    const auto* data = reinterpret_cast<const std::uint8_t*>(module + piece.UnwindData);
    return ((data[0] >> 3) & UNW_FLAG_CHAININFO) != 0
               ? reinterpret_cast<const RUNTIME_FUNCTION*>(data + 4 + (data[2] + 1) / 2 * 4)
               : nullptr;
}

/// The address that we have of another module's function is a stub's, so it is found by name.
bool is_on_stack(void* /*function*/, const char* name) {
    Frames frames{};
    const int count = CaptureStackBackTrace(0, DWORD(frames.size()), frames.data(), nullptr);
    return std::any_of(frames.begin(), frames.begin() + count, [name](void* frame) {
        DWORD64 module = 0;
        DWORD64 start = 0;
        for (const RUNTIME_FUNCTION* piece =
                 RtlLookupFunctionEntry(DWORD64(frame), &module, nullptr);
             piece != nullptr; piece = parent_of(*piece, module)) {
            start = module + piece->BeginAddress;
        }
        return start != 0 && start == DWORD64(GetProcAddress(HMODULE(module), name));
    });
}

#else

bool is_on_stack(void* function, const char* /*name*/) {
    Frames frames{};
    const int count = backtrace(frames.data(), int(frames.size()));
    return std::any_of(frames.begin(), frames.begin() + count, [function](void* frame) {
        // Looking up a symbol is slow, so only addresses shortly after the function's are tried.
        constexpr std::uintptr_t longest_function = 1 << 17;
        Dl_info found{};
        return std::uintptr_t(frame) - std::uintptr_t(function) < longest_function &&
               dladdr(frame, &found) != 0 && found.dli_saddr == function;
    });
}

#endif

}  // namespace

bool is_opened_by_vrt() {
    // Both plain and warped VRTs set this on their thread while they open a source.
    return CPLGetThreadLocalConfigOption("CPL_ALLOW_VSISTDIN", nullptr) != nullptr;
}

bool is_called_by_buildvrt() {
    return is_on_stack(reinterpret_cast<void*>(&GDALBuildVRT), "GDALBuildVRT");
}

bool is_called_by_warp() {
    return is_on_stack(reinterpret_cast<void*>(&GDALWarp), "GDALWarp");
}

}  // namespace cesium_terrain
