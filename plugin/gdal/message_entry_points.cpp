// Spells the options in messages as Python's keywords. Warnings are caught here, and not by a
// handler in Python, which would swallow the KeyboardInterrupt of a Ctrl-C.

#include <utility>

#include "gdal_driver/host/options.hpp"
#include "plugin/gdal/entry_point.hpp"

using namespace cesium_terrain;

namespace {

thread_local std::vector<std::string> held_warnings;

std::string as_keyword(const std::string& name, std::string value) {
    if (value == "YES" || value == "NO") {
        value = value == "YES" ? "True" : "False";
    } else if (!value.empty() && !parse_number(value)) {
        value = concat('"', value, '"');
    }
    return concat('`', lower_case(name), value.empty() ? "" : "=", value, '`');
}

}  // namespace

/// Writes `GROUND=clamp` as `ground="clamp"`. The result lasts until the thread's next call.
EXPORTED const char* CesiumTerrainRespell(const char* message) {
    thread_local std::string respelt;
    return guarded(message,
                   [&] { return (respelt = respell_options(message, as_keyword)).c_str(); });
}

/// Holds this thread's warnings until CesiumTerrainReleaseWarnings() passes them on, respelt.
EXPORTED void CesiumTerrainHoldWarnings() {
    CPLPushErrorHandler([](CPLErr severity, CPLErrorNum /*number*/, const char* message) {
        if (severity == CE_Warning) {
            held_warnings.emplace_back(message);
        }
    });
    CPLSetCurrentErrorHandlerCatchDebug(FALSE);
}

EXPORTED void CesiumTerrainReleaseWarnings() {
    CPLPopErrorHandler();
    for (const std::string& warning : std::exchange(held_warnings, {})) {
        warn_through_gdal(CesiumTerrainRespell(warning.c_str()));
    }
}
