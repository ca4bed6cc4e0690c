#pragma once

// Errors cross between GDAL and C++ here, and only here.

#include <cpl_error.h>

#include <exception>
#include <new>
#include <string>

#include "core/error.hpp"

namespace cesium_terrain {

/// Thrown when a progress function asks to stop.
struct Cancelled : std::exception {
    const char* what() const noexcept override { return "User terminated"; }
};

/// The barrier at each entry from GDAL: returns `work()`, or reports its exception through
/// CPLError and returns `failure`.
template <class Result, class Work>
Result guarded(Result failure, Work&& work) noexcept {
    try {
        return work();
    } catch (const Cancelled& cancelled) {
        CPLError(CE_Failure, CPLE_UserInterrupt, "%s", cancelled.what());
    } catch (const std::bad_alloc&) {
        CPLError(CE_Failure, CPLE_OutOfMemory, "out of memory");
    } catch (const std::exception& error) {
        CPLError(CE_Failure, CPLE_AppDefined, "%s", error.what());
    }
    return failure;
}

/// While it lives, GDAL's errors on this thread are held back so that they can go into an Error.
/// Warnings are held back too, unless asked for.
class ErrorTrap {
public:
    enum class Warnings { drop, pass_on };

    explicit ErrorTrap(Warnings warnings = Warnings::drop);
    ~ErrorTrap();
    ErrorTrap(const ErrorTrap&) = delete;
    ErrorTrap& operator=(const ErrorTrap&) = delete;

    bool failed() const { return !first_failure_.empty(); }

    /// GDAL's first error, which is the nearest to the cause; or else `otherwise`.
    std::string cause(const std::string& otherwise = "GDAL gave no reason") const {
        return failed() ? first_failure_ : otherwise;
    }

    /// The cause, after the name of the file unless it has that already.
    std::string cause_in(const std::string& file) const;

    /// Throws the cause if `succeeded` is false or GDAL has reported an error.
    void check(bool succeeded = true) const {
        if (!succeeded || failed()) {
            throw Error(cause());
        }
    }

private:
    static void CPL_STDCALL handle(CPLErr severity, CPLErrorNum number, const char* message);

    CPLErrorStateBackuper earlier_error_;
    Warnings warnings_;
    std::string first_failure_;
};

}  // namespace cesium_terrain
