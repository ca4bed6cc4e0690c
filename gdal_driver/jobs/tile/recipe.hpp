// What the tiles are to be like, from the creation options.
#pragma once

#include <functional>

#include "core/tiler/level_encoder.hpp"
#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

/// The options, over the defaults in `recipe`. `usual_level` gives the deepest level on a tiling,
/// for when MAXZOOM is not given.
TileRecipe parse_recipe(const Options& options, TileRecipe recipe,
                        const std::function<int(const Tiling&)>& usual_level);

}  // namespace cesium_terrain
