#pragma once

#include <memory>
#include <span>

#include "core/terrain/tile.hpp"

namespace cesium_terrain {

/// Decodes a LERC1 or LERC2 tile of that many posts. Those that its mask leaves out are no terrain.
std::shared_ptr<const Tile> decode_lerc(std::span<const std::uint8_t> file, int width, int height);

}  // namespace cesium_terrain
