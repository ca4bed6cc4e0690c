#pragma once

#include <cpl_progress.h>

#include "gdal_driver/errors.hpp"

namespace cesium_terrain {

/// One of GDAL's progress functions, or none. Use it only on the thread that gave it.
struct Progress {
    GDALProgressFunc function = nullptr;
    void* data = nullptr;

    /// Tells the share that is done, and returns whether to go on.
    bool allows(double done) const { return function == nullptr || function(done, "", data) != 0; }

    /// As allows(), but throws Cancelled.
    void report(double done) const {
        if (!allows(done)) {
            throw Cancelled();
        }
    }
};

}  // namespace cesium_terrain
