// What publishers call the heights and storeys of their buildings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cesium_terrain {

/// One publisher's fields, the best first. A name of ten letters may be what a Shapefile leaves of
/// a longer one.
struct BuildingSchema {
    std::vector<std::string> heights = {};
    std::vector<std::string> storeys = {};
    double unit_m = 1;

    /// For heights above a datum, the field with the ground's.
    std::string ground = {};

    /// Whether what has no storeys is a cellar or a pool, and not just unknown.
    bool no_storeys_is_underground = false;
};

/// In the order in which they are tried. OpenStreetMap has the first two.
const std::vector<BuildingSchema>& building_schemas();

/// Whether a field's name suggests, in any of many languages, that it holds a building's height, or
/// its number of storeys.
bool looks_like_height(std::string_view name);
bool looks_like_storeys(std::string_view name);

}  // namespace cesium_terrain
