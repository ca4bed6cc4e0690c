#pragma once

#include "gdal_driver/progress.hpp"

namespace cesium_terrain {

/// GDAL's progress bar on standard error, or none. From now on Ctrl-C and SIGTERM cancel through
/// it, so that unfinished output is removed; a second one ends the program at once.
Progress start_progress(bool quiet);

/// If a signal has cancelled the work, ends the program by that signal, as shells expect.
void end_if_interrupted();

}  // namespace cesium_terrain
