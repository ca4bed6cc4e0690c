// Decodes LERC version 1. Esri's library reads it without bounds, so a damaged tile would crash it.
#pragma once

#include "core/formats/tile.hpp"

namespace cesium_terrain {

bool is_lerc1(ByteSpan file);

/// The values of a LERC version 1 tile of that size, with NaN where its mask leaves them out.
Grid<float> decode_lerc1(ByteSpan file, int width, int height);

}  // namespace cesium_terrain
