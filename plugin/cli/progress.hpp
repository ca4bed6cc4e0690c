// The program's progress bar, and the signals that cancel its work.
#pragma once

#include "gdal_driver/host/gdal_context.hpp"

namespace cesium_terrain {

enum class ProgressStyle { as_in_gdal, time_left };

/// GDAL's progress bar on standard error, or none. From now on Ctrl-C, SIGTERM, SIGHUP and SIGPIPE
/// cancel through it, so that unfinished output is removed. A second Ctrl-C ends the program at
/// once.
Progress start_progress(bool quiet, ProgressStyle style = ProgressStyle::as_in_gdal);

/// Gives the next message a line of its own.
void end_progress_line();

/// Makes a write past the limit on a file's size fail as on a full disk, and not end the program.
void fail_on_file_size_limit();

/// If a signal has cancelled the work, ends the program by that signal, as shells expect.
void end_if_interrupted();

}  // namespace cesium_terrain
