// Most tilers put level ground at 0 or -1000 m where they have no data, and do not record that.
#pragma once

#include "core/tiler/post_grid.hpp"

namespace cesium_terrain {

inline constexpr int fill_margin = 3;

/// Returns all but a margin of the posts, with NaN on such ground and on the cliff beside it.
PostGrid without_fill(const PostGrid& wider_m);

}  // namespace cesium_terrain
