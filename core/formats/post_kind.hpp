// Which written posts are real data. Cesium's formats cannot say so, so coverage files do.
#pragma once

#include <cstdint>

#include "core/base/grid.hpp"

namespace cesium_terrain {

/// Where a written post's height came from. These numbers are stored in coverage files.
enum class PostKind : std::uint8_t {
    measured = 0,  ///< From the source.
    bridged = 1,   ///< Interpolated across a void that the source encloses.
    held = 2,      ///< Just past the source's edge, and as high as the source beside it.
    outside = 3    ///< The fill.
};

/// The kind of each post of a tile or a square of tiles, rows from the north.
using Coverage = Grid<PostKind>;

/// The posts along one side of a tile's Coverage.
inline constexpr int coverage_side = 65;

}  // namespace cesium_terrain
