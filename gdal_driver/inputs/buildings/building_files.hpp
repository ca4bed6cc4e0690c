// Opens a file of buildings as OGR layers, whatever its format.
#pragma once

#include <ogrsf_frmts.h>

#include <string>
#include <vector>

#include "gdal_driver/inputs/buildings/building_request.hpp"

namespace cesium_terrain {

struct BuildingFile {
    GDALDatasetUniquePtr dataset;
    std::vector<OGRLayer*> layers;
    bool z_is_over_ground = false;  ///< As in a model whose position has no height.
    bool is_in_given_crs = false;   ///< As a model is that has no position.

    /// `name` may end in ":LAYER".
    static BuildingFile open(const std::string& name, const BuildingRequest& request,
                             const Context& context);
};

}  // namespace cesium_terrain
