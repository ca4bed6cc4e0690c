// Shades one screen tile of a view: asks the casters about its samples, and antialiases them.
#pragma once

#include "core/base/image.hpp"
#include "core/render/rasterizer.hpp"
#include "core/render/view/frame_state.hpp"

namespace cesium_terrain {

/// A pixel of `image` is `samples` by `samples` of the camera's pixels. `samples` is 1 or 2.
void shade_screen_tile(const FrameState& frame, const Camera& camera, glm::ivec2 corner,
                       const DepthBuffer& seen, int samples, Image& image);

}  // namespace cesium_terrain
