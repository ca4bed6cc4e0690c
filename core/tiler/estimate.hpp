// Foretells the size of a tileset without writing it.
#pragma once

#include "core/base/context.hpp"
#include "core/tiler/tile_maker.hpp"
#include "core/tiler/tile_result.hpp"

namespace cesium_terrain {

/// What write_tiles() would give, judged by making a few parts of each size.
TileResult estimate_tiles(const TileMaker& maker, const Context& context);

}  // namespace cesium_terrain
