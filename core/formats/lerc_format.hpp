// The codec of LERC, in which ArcGIS services send their elevation tiles. It is only read.
#pragma once

#include "core/formats/heightmap_tile.hpp"

namespace cesium_terrain {

/// Decodes a LERC1 or LERC2 tile of that many posts. Those that its mask leaves out, or that
/// hold `nodata`, are no terrain.
std::shared_ptr<const Tile> decode_lerc(ByteSpan file, int width, int height,
                                        HeightScale scale = {1, 0},
                                        std::optional<float> nodata = {});

/// Whether the file is empty, or a sound tile without a single height. Servers send these in the
/// place of tiles that they lack.
bool is_blank_lerc(ByteSpan file, int width, int height, std::optional<float> nodata);

}  // namespace cesium_terrain
