// The rasterizer of maps and views. Corners snap to 1/256 of a pixel and edges follow the top-left
// rule, so a pixel on an edge between two triangles belongs to exactly one (Pineda, SIGGRAPH 1988).
#pragma once

#include <array>
#include <cstdint>

#include "core/geo/geometry.hpp"

namespace cesium_terrain {

inline constexpr std::uint32_t no_triangle = 0xFFFFFFFF;

/// Which triangle is seen at each pixel, and how near it is. Pixel centres lie on whole numbers.
/// It is at least 8 pixels wide.
struct DepthBuffer {
    GridView<float> nearness;  ///< Larger is nearer: a height on a map, 1 / distance in a view.
    GridView<std::uint32_t> triangle;
};

/// x and y in pixels and z as nearness, which varies linearly across the triangle.
using ScreenTriangle = std::array<Vec3, 3>;

/// Writes `triangle` to the pixels where the corners are nearer than what is there.
void rasterize(const ScreenTriangle& corners, std::uint32_t triangle, Sides sides,
               const DepthBuffer& target);

}  // namespace cesium_terrain
