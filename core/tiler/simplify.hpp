// Right-triangulated irregular networks (Evans, Kirkpatrick and Townsend, 2001) for a square of
// tiles. The square is simplified as a whole, so its tiles have the same vertices on shared edges.
#pragma once

#include "core/tiler/post_grid.hpp"

namespace cesium_terrain {

class Simplification {
public:
    /// Keeps the posts that are not 0 in `kept`, which include the border and the tiles' corners,
    /// and as many more as bring every post within `max_error_m` of the triangles.
    Simplification(const PostGrid& posts, Grid<std::uint8_t> kept, float max_error_m);

    /// `first` is the tile's north-west post.
    TileMesh mesh_of(glm::ivec2 first) const;

private:
    Grid<std::uint8_t> kept_;
};

}  // namespace cesium_terrain
