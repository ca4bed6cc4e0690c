// A picture in memory.
#pragma once

#include <array>
#include <cstdint>

#include "core/base/grid.hpp"

namespace cesium_terrain {

/// Red, green and blue bytes, band after band.
using Image = std::array<Grid<std::uint8_t>, 3>;

}  // namespace cesium_terrain
