// Speaks up where the heights of a whole layer are guessed, or seem to be misread.
#pragma once

#include <map>
#include <string>

#include "gdal_driver/inputs/buildings/building_fields.hpp"

namespace cesium_terrain {

/// What became of the heights of a layer's footprints.
class HeightChecks {
public:
    void count(const Building& building, const OGRFeature& feature, const BuildingFields& fields);
    void add(const HeightChecks& other);

    /// Warns, or throws if unknown fields may hold the heights and UNKNOWN_FIELDS says to stop.
    void check(const std::string& path, const BuildingFields& fields,
               const OGRSpatialReference& crs, const BuildingRequest& request,
               const Context& context) const;

private:
    std::size_t known_ = 0;
    std::size_t guessed_ = 0;
    std::size_t like_storeys_ = 0;  ///< Known heights of exactly 1 or 2 m, which no storey has.
    bool assumes_metres_ = false;   ///< Judged by the first few heights.
    std::map<std::string, std::size_t> likely_fields_;  ///< How many buildings each could improve.
};

}  // namespace cesium_terrain
