#pragma once

#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

/// The options that say what is in a scene and how it is lit.
const OptionTable& scene_option_table();

/// The options that only a map has: its layer and its grid.
const OptionTable& map_option_table();

/// Both: the open options of a TerrainShade dataset.
const OptionTable& shade_option_table();

}  // namespace cesium_terrain
