// Saves a map or a view as a file, in any of GDAL's formats.
#pragma once

#include <gdal_priv.h>

#include <string>
#include <vector>

#include "gdal_driver/host/gdal_context.hpp"
#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

/// The metadata item of a raster that holds 1 for shadow and 0 for sun. In a picture's format, such
/// a raster is written with colours.
inline constexpr const char* shadow_mask_item = "SHADOW_MASK";

/// Where and how to write a raster. An empty format goes by the path's extension.
struct RasterOutput {
    std::string path;
    std::string format;
    std::vector<std::string> creation_options;
    bool overwrite = false;

    void declare(OptionSet& options);
};

/// A view of a shadow mask, or of a layer with a legend, as bytes with a colour table. It is null
/// for any other raster, and lasts as long as `map`.
GDALDatasetUniquePtr coloured_view(GDALDataset& map);

/// Copies a dataset to a file that appears whole or not at all. `progress` may cancel.
void write_raster(GDALDataset& source, const RasterOutput& output,
                  const std::vector<std::string>& inputs, Progress progress);

}  // namespace cesium_terrain
