#include "gdal_driver/errors.hpp"

#include <array>

#include "gdal_driver/stores/url.hpp"

namespace cesium_terrain {
namespace {

std::string lack_of_memory(Task task, std::string_view name) {
    struct Words {
        const char* doing;
        const char* way_out;
    };
    // In the order of Task.
    constexpr std::array<Words, 8> words = {{
        {"opening", "choose a smaller EXTENT, or fewer buildings if there are any"},
        {"reading", "read a smaller window or lower CACHE_MB"},
        {"drawing a map of", "choose a smaller extent, a coarser resolution or fewer buildings"},
        {"drawing a view of", "choose a smaller size, no antialiasing or fewer buildings"},
        {"sampling", "split the input or choose a coarser level"},
        {"checking", "use fewer connections if it is on a server"},
        {"saving", "choose a smaller extent or write a .tif"},
        {"writing tiles to", "lower MAXZOOM or split the work with SHARD"},
    }};
    const Words& own = words.at(int(task));
    return concat("out of memory while ", own.doing, ' ',
                  name.empty() ? "the terrain" : without_secrets(name), "; ", own.way_out,
                  ", lower GDAL_NUM_THREADS or GDAL_CACHEMAX, or allow more memory");
}

}  // namespace

OutOfMemory::OutOfMemory(Task task, std::string_view name) : message_(lack_of_memory(task, name)) {}

ErrorTrap::ErrorTrap(Warnings warnings) : warnings_(warnings) {
    CPLPushErrorHandlerEx(&ErrorTrap::handle, this);
    CPLSetCurrentErrorHandlerCatchDebug(FALSE);
}

ErrorTrap::~ErrorTrap() {
    CPLPopErrorHandler();
}

std::string ErrorTrap::cause_in(const std::string& file) const {
    // The cause may name a tile in the folder, or spell the file without a driver's prefix.
    const std::string shown = without_secrets(file);
    return cause().find(shown.substr(shown.find(':') + 1)) != std::string::npos
               ? cause()
               : shown + ": " + cause();
}

void CPL_STDCALL ErrorTrap::handle(CPLErr severity, CPLErrorNum number, const char* message) {
    auto& trap = *static_cast<ErrorTrap*>(CPLGetErrorHandlerUserData());
    if (severity == CE_Failure && !trap.failed()) {
        trap.first_failure_ = message;
        trap.first_number_ = number;
    } else if (severity == CE_Fatal ||
               (severity == CE_Warning && trap.warnings_ == Warnings::pass_on)) {
        CPLDefaultErrorHandler(severity, number, message);  // After a fatal one, GDAL aborts.
    }
}

}  // namespace cesium_terrain
