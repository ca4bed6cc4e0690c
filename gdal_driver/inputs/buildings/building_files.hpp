#pragma once

#include <ogrsf_frmts.h>

#include <string>
#include <vector>

#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

/// A file of buildings as OGR layers, whatever its format.
struct BuildingFile {
    GDALDatasetUniquePtr dataset;
    std::vector<OGRLayer*> layers;
    bool z_is_over_ground = false;  ///< As in a model whose position has no height.
    bool is_in_given_crs = false;   ///< As a model is that has no position.

    static BuildingFile open(const std::string& path, const Options& options);
};

/// The options that say how such files are opened.
const OptionTable& building_file_option_table();

}  // namespace cesium_terrain
