// Carries the shadow tops that were found over the ground's patches to the buildings of a view.
#pragma once

#include "core/render/view/frame_state.hpp"

namespace cesium_terrain {

/// Fills `frame.wall_shadows` from `frame.textures`.
void find_wall_shadows(const World& world, const Camera& camera, const Workers& workers,
                       FrameState& frame);

}  // namespace cesium_terrain
