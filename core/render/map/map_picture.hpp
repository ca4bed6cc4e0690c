#pragma once

#include "core/render/map/map_layers.hpp"

namespace cesium_terrain {

/// The tile in colour, antialiased: red, green, blue and alpha.
TilePixels draw_picture(MapTile& tile);

}  // namespace cesium_terrain
