// Reads every tile of a tileset's layers, and finds what would go wrong in Cesium.
#pragma once

#include "core/tiler/check/advice.hpp"

namespace cesium_terrain {

Report check_layers(const CheckedTileset& tileset, const Context& context);

}  // namespace cesium_terrain
