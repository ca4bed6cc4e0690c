#pragma once

#include <CLI/CLI.hpp>

#include <string>
#include <vector>

#include "gdal_driver/options.hpp"
#include "gdal_driver/scene/write_raster.hpp"

namespace cesium_terrain {

/// Adds a flag for each row of `table`: --z-offset for Z_OFFSET. Those that the user gives are
/// appended to `options` as NAME=VALUE.
void add_option_flags(CLI::App& command, const OptionTable& table, const std::string& group,
                      std::vector<std::string>& options);

/// Adds the argument OUT, and the flags that say how to write it.
void add_output_flags(CLI::App& command, RasterOutput& output, bool& quiet);

}  // namespace cesium_terrain
