#pragma once

#include <cpl_progress.h>

namespace cesium_terrain {

/// GDAL's progress bar on standard error, or none. From now on Ctrl-C and SIGTERM cancel through
/// it, so that unfinished output is removed; a second one ends the program at once.
GDALProgressFunc start_progress(bool quiet);

}  // namespace cesium_terrain
