// Makes a job's Context from GDAL's settings, its error handler and its progress functions.
#pragma once

#include <cpl_progress.h>

#include "core/base/context.hpp"

namespace cesium_terrain {

/// `function` may be null.
inline Progress gdal_progress(GDALProgressFunc function, void* data = nullptr) {
    if (function == nullptr) {
        return {};
    }
    return {[function, data](double done) { return function(done, "", data) != 0; }};
}

/// Reads GDAL_NUM_THREADS and CESIUM_TERRAIN_MEMORY_MB. Only the drivers and the fronts call it.
Context gdal_context(Progress progress = {});

}  // namespace cesium_terrain
