#pragma once

#include "core/render/rasterizer.hpp"
#include "core/render/view/camera.hpp"
#include "core/render/view/frame_state.hpp"

namespace cesium_terrain {

/// Red, green and blue bytes, band after band.
using Image = std::array<Grid<std::uint8_t>, 3>;

/// Shades a screen tile into `image`, which has one pixel to `samples` squared of the camera's.
void shade_screen_tile(const FrameState& stage, const Camera& camera, glm::ivec2 corner,
                       const DepthBuffer& seen, int samples, Image& image);

}  // namespace cesium_terrain
