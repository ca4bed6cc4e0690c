// Errors cross between GDAL and C++ here, and only here.
#pragma once

#include <cpl_error.h>

#include <exception>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/context.hpp"
#include "core/base/error.hpp"

namespace cesium_terrain {

/// Gives a warning to this thread's handler, and leaves GDAL's last error as it is.
void warn_through_gdal(const std::string& message);

/// What was being done with a dataset, and how that could need less memory.
struct Task {
    const char* doing;
    const char* way_out;

    static const Task opening, reading, drawing, viewing, sampling, checking, saving, tiling,
        copying, measuring;
};

/// A lack of memory that names the job and the way out. It is no Error, since those are sometimes
/// taken for a damaged file and passed over.
class OutOfMemory : public std::bad_alloc {
public:
    OutOfMemory(Task task, std::string_view name);
    explicit OutOfMemory(const std::string& message) : message_(message) {}

    const char* what() const noexcept override { return message_.what(); }

private:
    std::runtime_error message_;  ///< Unlike a string, it is copied without more memory.
};

/// Runs `work`, which is `task` for the dataset `name`, and says so if memory runs out. Of nested
/// tasks the outermost is named, since it is the one that the user asked for.
template <class Work>
auto during(Task task, std::string_view name, Work&& work) {
    try {
        return work();
    } catch (const std::bad_alloc&) {
        throw OutOfMemory(task, name);
    }
}

/// The barrier at each entry from GDAL: returns `work()`, or reports its exception through
/// CPLError and returns `failure`.
template <class Result, class Work>
Result guarded(Result failure, Work&& work) noexcept {
    try {
        return work();
    } catch (const Cancelled& cancelled) {
        CPLError(CE_Failure, CPLE_UserInterrupt, "%s", cancelled.what());
    } catch (const OutOfMemory& lack) {
        CPLError(CE_Failure, CPLE_OutOfMemory, "%s", lack.what());
    } catch (const std::bad_alloc&) {
        CPLError(CE_Failure, CPLE_OutOfMemory,
                 "out of memory while working on terrain; choose a smaller area, or lower "
                 "GDAL_NUM_THREADS or GDAL_CACHEMAX");
    } catch (const std::exception& error) {
        CPLError(CE_Failure, CPLE_AppDefined, "%s", error.what());
    }
    return failure;
}

/// As above, for work that may need much memory.
template <class Result, class Work>
Result guarded(Result failure, Task task, std::string_view name, Work&& work) noexcept {
    return guarded(failure, [&] { return during(task, name, work); });
}

/// While it lives, GDAL's errors on this thread are held back so that they can go into an Error.
/// Warnings are dropped, or passed on at its end to the handler that it has stood in for.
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

    /// Throws OutOfMemory if that is the cause.
    void check_memory() const {
        if (first_number_ == CPLE_OutOfMemory) {
            throw OutOfMemory(first_failure_);
        }
    }

    /// Throws the cause if `succeeded` is false or GDAL has reported an error.
    void check(bool succeeded = true) const {
        if (!succeeded || failed()) {
            check_memory();
            throw Error(cause());
        }
    }

private:
    static void CPL_STDCALL handle(CPLErr severity, CPLErrorNum number, const char* message);

    CPLErrorStateBackuper earlier_error_;
    Warnings warnings_;
    std::vector<std::string> held_warnings_;
    std::string first_failure_;
    CPLErrorNum first_number_ = CPLE_None;
};

}  // namespace cesium_terrain
