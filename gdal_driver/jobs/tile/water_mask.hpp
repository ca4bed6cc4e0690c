// Polygons of water, or a raster of land and water, as the masks of tiles.
#pragma once

#include <functional>

#include "core/base/context.hpp"
#include "core/formats/tile.hpp"
#include "core/geo/tiling.hpp"

namespace cesium_terrain {

/// Gives each tile's mask, for any thread. Throws unless a raster's values plainly mean land and
/// water.
std::function<Bytes(const TileKey&)> open_water_mask(const std::string& name, const Tiling& tiling,
                                                     const Context& context);

}  // namespace cesium_terrain
