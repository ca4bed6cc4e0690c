// Draws a tile of a map as a picture in colour.
#pragma once

#include "core/render/map/map_product.hpp"

namespace cesium_terrain {

/// Returns antialiased bands of red, green, blue and alpha.
TilePixels draw_picture(MapTile& tile);

}  // namespace cesium_terrain
