// A way to refuse another driver's output before it exists. GDAL lets a source refuse only its
// reads, and by then GeoTIFF, netCDF and others have written the whole empty file, or go on to.
#pragma once

#include <optional>
#include <string>

namespace cesium_terrain {

/// The raster that a driver is about to make.
struct PlannedOutput {
    int width = 0;
    int height = 0;
    bool is_copy = false;     ///< It comes from CreateCopy and not from Create.
    bool is_virtual = false;  ///< It is a VRT, which holds no pixels.
};

/// Returns the reason to refuse the output, if there is one.
using OutputCheck = std::optional<std::string> (*)(const PlannedOutput&);

/// From now on, the other raster drivers' Create and CreateCopy first ask `check`. That leaves out
/// drivers that GDAL, from 3.9 on, loads as plugins on demand.
void gate_outputs(OutputCheck check);

}  // namespace cesium_terrain
