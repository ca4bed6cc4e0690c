// Heights between the posts of a grid, on the triangles that Cesium draws.
#pragma once

#include <cmath>

namespace cesium_terrain {

/// The heights at the corners of a grid cell.
template <class Post>
struct Cell {
    Post north_west;
    Post north_east;
    Post south_west;
    Post south_east;
};

/// Cesium splits each cell from south-west to north-east. This is 1 if the point that is `dx` from
/// the west side and `dy` from the south side is in the lower-right triangle, and 0 in the other.
/// It is a weight and not a branch, which scattered points would mispredict half of the time.
template <class Real>
Real in_lower_right(Real dx, Real dy) {
    return Real(0.5) - std::copysign(Real(0.5), dy - dx);
}

/// The height at that point: the one interpolation behind every height in this project.
template <class Real, class Post>
Real triangle_height(const Cell<Post>& cell, Real dx, Real dy) {
    const Real lower = in_lower_right(dx, dy);
    const Real upper = 1 - lower;
    const Real third = lower * cell.south_east + upper * cell.north_west;
    return cell.south_west + (lower * dx + upper * dy) * (third - cell.south_west) +
           (lower * dy + upper * dx) * (cell.north_east - third);
}

}  // namespace cesium_terrain
