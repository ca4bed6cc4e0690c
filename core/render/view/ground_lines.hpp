// Lines that follow the patches of a view's ground.
#pragma once

#include "core/render/view/frame_state.hpp"

namespace cesium_terrain {

/// Every eighth line of each patch's grid.
Segments ground_wires(const FrameState& frame);

/// The ordinary contours, and then every fifth. Those that would run together are left out.
std::array<Segments, 2> contours(const FrameState& frame, double interval_m);

/// Walls from each of `tops` straight down to a height.
void add_walls_under(const Segments& tops, const World& world, double bottom_m, Mesh& walls);

}  // namespace cesium_terrain
