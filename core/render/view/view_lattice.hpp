// Lays a lattice over a frame of a view, for the sky's light and for a draped layer.
#pragma once

#include "core/render/view/frame_state.hpp"
#include "core/render/view/pipeline.hpp"

namespace cesium_terrain {

/// A point that a frame shows, in world space.
struct SeenPoint {
    Vec3 place;
    glm::vec3 normal;
    const Solid* solid = nullptr;  ///< Null on the ground.
};

/// Gives each point the colour of a layer.
using LayerPainter = std::function<std::vector<Colour>(std::span<const SeenPoint>)>;

/// Sets the frame's lattice and `open_sky`, unless its solids would make no visible difference.
void find_open_sky(const Camera& camera, std::span<const DrawnMesh> meshes, const Workers& workers,
                   FrameState& frame);

/// Sets the frame's lattice and `layer_paint`.
void paint_layer(const LayerPainter& painter, const Camera& camera,
                 std::span<const DrawnMesh> meshes, const Workers& workers, FrameState& frame);

}  // namespace cesium_terrain
