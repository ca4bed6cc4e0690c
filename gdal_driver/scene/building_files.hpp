#pragma once

#include <ogrsf_frmts.h>

#include <optional>
#include <string>
#include <vector>

namespace cesium_terrain {

/// A file of buildings as OGR layers, whatever its format.
struct BuildingFile {
    GDALDatasetUniquePtr dataset;
    std::vector<OGRLayer*> layers;

    /// `layer` may be empty. `wanted_fields` are OSM tags that must become fields.
    static BuildingFile open(const std::string& path, const std::string& layer,
                             std::optional<double> lod,
                             const std::vector<std::string>& wanted_fields);
};

}  // namespace cesium_terrain
