// Which trees to read, and what they do to the light, as a user's options say it.
#pragma once

#include "core/light/tree_caster.hpp"
#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

/// declare() describes each field.
struct TreeRequest {
    std::vector<std::string> files;
    std::optional<std::string> height_field;
    std::optional<double> default_height_m;
    double trunk_share = 0.25;
    Transmittance transmittance;

    void declare(OptionSet& options) {
        options.group("Trees");
        options.list("TREES", files,
                     "A raster of canopy heights, or points or polygons with heights");
        options.text("TREE_HEIGHT_FIELD", height_field,
                     "The field with their heights. Default: the usual ones");
        options.number("TREE_HEIGHT", default_height_m, {1, 150},
                       "Metres, for a tree without a height. Default: 10");
        options.number("TRUNK_SHARE", trunk_share, {0, 0.95},
                       "The share of a tree's height that is under its crown");
        options.number("LEAF_LIGHT", transmittance.in_leaf, {0, 1},
                       "The share of the light that passes a crown in leaf");
        options.number("BARE_LIGHT", transmittance.bare, {0, 1},
                       "The share of the light that passes a bare crown");
    }
};

}  // namespace cesium_terrain
