#pragma once

#include "core/grid.hpp"

namespace cesium_terrain {

/// Heights in metres on the posts of a square of tiles, rows from the north. NaN is nodata.
using PostGrid = Grid<float>;

inline constexpr int tile_cells = 64;
inline constexpr int tile_posts = tile_cells + 1;

/// The next coarser level: every second post, after a centred 1-2-1 filter. Posts on the rim are
/// filtered only along it, so two grids that share a side still do afterwards.
PostGrid halve(const PostGrid& posts);

bool has_any_height(GridView<const float> posts);

}  // namespace cesium_terrain
