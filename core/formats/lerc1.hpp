#pragma once

#include "core/formats/tile.hpp"

namespace cesium_terrain {

bool is_lerc1(ByteSpan file);

/// The values of a LERC version 1 tile of that size, with NaN where its mask leaves them out.
/// Esri's library reads this version without bounds, so a damaged tile would crash it.
Grid<float> decode_lerc1(ByteSpan file, int width, int height);

}  // namespace cesium_terrain
