#include "gdal_driver/errors.hpp"

#include "gdal_driver/stores/url.hpp"

namespace cesium_terrain {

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
    if (severity >= CE_Failure && !trap.failed()) {
        trap.first_failure_ = message;
    } else if (severity == CE_Warning && trap.warnings_ == Warnings::pass_on) {
        CPLDefaultErrorHandler(severity, number, message);
    }
}

}  // namespace cesium_terrain
