#pragma once

#include <gdal_priv.h>

#include <string>
#include <vector>

namespace cesium_terrain {

/// Where and how to write a raster. An empty format goes by the path's extension.
struct RasterOutput {
    std::string path;
    std::string format;
    std::vector<std::string> creation_options;
    bool overwrite = false;
};

/// Copies a dataset to a file that appears whole or not at all. `progress` may cancel.
void write_raster(GDALDataset& source, const RasterOutput& output,
                  const std::vector<std::string>& inputs, GDALProgressFunc progress);

}  // namespace cesium_terrain
