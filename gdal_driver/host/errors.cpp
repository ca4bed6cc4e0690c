#include "gdal_driver/host/errors.hpp"

#include "core/stores/url.hpp"

namespace cesium_terrain {
namespace {

/// A driver may warn of each block or feature, so repeats are left out, and the list has an end.
void hold_warning(std::vector<std::string>& held, const char* message) noexcept {
    constexpr std::size_t most_warnings = 1000;
    try {
        if (held.size() < most_warnings && std::ranges::find(held, message) == held.end()) {
            held.emplace_back(message);
        }
    } catch (const std::bad_alloc&) {
        CPLDefaultErrorHandler(CE_Warning, CPLE_AppDefined, message);
    }
}

/// An error that the work has neither trapped nor thrown did not stop it, so it is a warning too.
void CPL_STDCALL hold_any(CPLErr severity, CPLErrorNum number, const char* message) {
    if (severity == CE_Fatal) {
        CPLDefaultErrorHandler(severity, number, message);
    }
    hold_warning(*static_cast<std::vector<std::string>*>(CPLGetErrorHandlerUserData()), message);
}

std::vector<std::string> warnings_of(const std::function<void()>& work) {
    std::vector<std::string> held;
    const CPLErrorHandlerPusher handler(&hold_any, &held);
    CPLSetCurrentErrorHandlerCatchDebug(FALSE);
    work();
    return held;
}

[[maybe_unused]] const bool has_relay =
    (set_warning_relay({&warnings_of, &warn_through_gdal}), true);

}  // namespace

void warn_through_gdal(const std::string& message) {
    const CPLErrorStateBackuper earlier_error;
    CPLError(CE_Warning, CPLE_AppDefined, "%s", message.c_str());
}

const Task Task::opening{"opening", "choose a smaller EXTENT, or fewer buildings if there are any"};
const Task Task::reading{"reading", "read a smaller window or lower CACHE_MB"};
const Task Task::drawing{"drawing a map of",
                         "choose a smaller extent, a coarser resolution or fewer buildings"};
const Task Task::viewing{"drawing a view of",
                         "choose a smaller size, no antialiasing or fewer buildings"};
const Task Task::sampling{"sampling", "split the input or choose a coarser level"};
const Task Task::checking{"checking", "use fewer connections if it is on a server"};
const Task Task::saving{"saving", "choose a smaller extent or write a .tif"};
const Task Task::measuring{"measuring the light on",
                           "choose a smaller area or a coarser resolution"};
const Task Task::copying{"copying", "choose a smaller extent or fewer connections"};
const Task Task::tiling{"writing tiles to", "lower MAXZOOM or split the work with SHARD"};

OutOfMemory::OutOfMemory(Task task, std::string_view name)
    : message_(concat("out of memory while ", task.doing, ' ',
                      name.empty() ? "the terrain" : without_secrets(name), "; ", task.way_out,
                      ", lower GDAL_NUM_THREADS or GDAL_CACHEMAX, or allow more memory")) {}

ErrorTrap::ErrorTrap(Warnings warnings) : warnings_(warnings) {
    CPLPushErrorHandlerEx(&ErrorTrap::handle, this);
    CPLSetCurrentErrorHandlerCatchDebug(FALSE);
}

ErrorTrap::~ErrorTrap() {
    CPLPopErrorHandler();
    // Before GDAL 3.8, a handler has no way to call the one under it.
    std::ranges::for_each(held_warnings_, warn_through_gdal);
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
    } else if (severity == CE_Warning && trap.warnings_ == Warnings::pass_on) {
        hold_warning(trap.held_warnings_, message);
    } else if (severity == CE_Fatal) {
        CPLDefaultErrorHandler(severity, number, message);  // After a fatal one, GDAL aborts.
    }
}

}  // namespace cesium_terrain
