#pragma once

namespace cesium_terrain {

/// The heights at the corners of a grid cell.
template <class Post>
struct Cell {
    Post north_west;
    Post north_east;
    Post south_west;
    Post south_east;
};

/// The height at a point that is `dx` from the cell's west side and `dy` from its south side: the
/// one interpolation behind every height in this project. Cesium splits each cell from south-west
/// to north-east, so both triangles have those two corners, and they differ in the third.
template <class Real, class Post>
constexpr Real triangle_height(const Cell<Post>& cell, Real dx, Real dy) {
    const Real first = cell.south_west;
    const Real third = dy < dx ? cell.south_east : cell.north_west;
    const Real last = cell.north_east;
    return first + (dy < dx ? dx : dy) * (third - first) + (dx < dy ? dx : dy) * (last - third);
}

}  // namespace cesium_terrain
