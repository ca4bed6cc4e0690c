#pragma once

#include <ogrsf_frmts.h>

#include <string>
#include <vector>

#include "gdal_driver/options.hpp"

namespace cesium_terrain {

/// A file of buildings as OGR layers, whatever its format.
struct BuildingFile {
    GDALDatasetUniquePtr dataset;
    std::vector<OGRLayer*> layers;
    bool z_is_over_ground = false;  ///< As in a model whose position has no height.

    /// `wanted_fields` are OSM tags that must become fields.
    static BuildingFile open(const std::string& path, const Options& options,
                             const std::vector<std::string>& wanted_fields);
};

/// The options that say how such files are opened.
const OptionTable& building_file_option_table();

}  // namespace cesium_terrain
