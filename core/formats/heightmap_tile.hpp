// A decoded tile of evenly spaced posts, with each cell cut into two triangles as in Cesium.
#pragma once

#include "core/formats/tile.hpp"

namespace cesium_terrain {

/// How stored values become metres.
struct HeightScale {
    double metres_per_unit = 1.0 / 5;
    double offset_m = -1000;

    double metres(double value) const { return value * metres_per_unit + offset_m; }
};

/// Rows run from the north. `Post` is std::uint16_t, double or float; a NaN float has no ground.
template <class Post>
std::shared_ptr<const Tile> make_heightmap_tile(Grid<Post> posts, HeightScale scale,
                                                TileMasks masks);

}  // namespace cesium_terrain
