// The geometry pipeline of a view: projection, back-face culling, near-plane clipping, binning into
// screen tiles, and the depth buffer.
#pragma once

#include "core/city/solids.hpp"
#include "core/render/rasterizer.hpp"
#include "core/render/view/camera.hpp"

namespace cesium_terrain {

/// Triangles in the world, counter-clockwise from their front. They take ids from `first_id` on.
/// Those with a NaN corner are left out.
struct DrawnMesh {
    std::span<const Vec3> vertices;
    std::span<const TriangleIndices> triangles;
    std::uint32_t first_id = 0;
    const Solids* solids = nullptr;  ///< Says which sides to draw; without it, both are.
};

/// Segments in the world, all with one id.
struct DrawnLines {
    std::span<const std::array<Vec3, 2>> segments;
    std::uint32_t id = 0;
    double width_px = 1;

    /// Its depth bias: it is drawn this many pixel widths nearer, to stay above its surface.
    double lift_px = 2;

    /// Shorter ones are left out, since they would only blacken what they outline.
    double shortest_px = 0;
};

inline constexpr int screen_tile_width = 256;
inline constexpr int screen_tile_height = 64;

/// Takes everything from the world to the screen, and calls `finish(corner, buffer)`, from any
/// thread, with what is seen in each screen tile. The result does not depend on the threads.
void find_visible(const Camera& camera, std::span<const DrawnMesh> meshes,
                  std::span<const DrawnLines> lines, const Workers& workers,
                  const std::function<void(glm::ivec2, const DepthBuffer&)>& finish);

}  // namespace cesium_terrain
