#pragma once

#include <string>

#include "gdal_driver/host/gdal_context.hpp"
#include "gdal_driver/host/options.hpp"
#include "gdal_driver/inputs/tilesets/tileset_dataset.hpp"

namespace cesium_terrain {

/// A vector file or table to copy with heights. Empty strings leave the choice to the program.
struct LayerSampling {
    std::string input;
    std::string output;  ///< Empty for standard output.
    std::string format;
    std::string layer;
    std::string crs;  ///< Overrides the input's.
    std::string x_column;
    std::string y_column;
    std::string height_field;
    bool overwrite = false;

    static LayerSampling parse(std::string input, std::string output, CSLConstList given);
};

const OptionTable& sampling_option_table();

struct SamplingCounts {
    std::size_t features = 0;
    std::size_t off_terrain = 0;
};

/// Copies the input's features with the terrain's Z. Points also get it as a field.
SamplingCounts sample_layers(const TilesetDataset& terrain, const LayerSampling& job,
                             Progress progress);

}  // namespace cesium_terrain
