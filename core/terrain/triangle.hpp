#pragma once

namespace cesium_terrain {

/// The heights at the corners of a grid cell.
template <class Real>
struct Cell {
    Real north_west;
    Real north_east;
    Real south_west;
    Real south_east;
};

/// How a triangle rises across its cell.
template <class Real>
struct Rise {
    Real eastward;
    Real northward;
};

/// The rise of the triangle under a point that is `dx` from the cell's west side and `dy` from its
/// south side. Cesium splits every cell from south-west to north-east.
template <class Real>
constexpr Rise<Real> triangle_rise(const Cell<Real>& cell, Real dx, Real dy) {
    const bool lower_right = dy < dx;
    const Real along_south = cell.south_east - cell.south_west;
    const Real along_north = cell.north_east - cell.north_west;
    const Real along_east = cell.north_east - cell.south_east;
    const Real along_west = cell.north_west - cell.south_west;
    return {lower_right ? along_south : along_north, lower_right ? along_east : along_west};
}

/// The height of that triangle: the one interpolation behind every height in this project.
template <class Real>
constexpr Real triangle_height(const Cell<Real>& cell, Real dx, Real dy) {
    const Rise<Real> rise = triangle_rise(cell, dx, dy);
    return cell.south_west + dx * rise.eastward + dy * rise.northward;
}

}  // namespace cesium_terrain
