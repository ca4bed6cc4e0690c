// Finds how far the buildings' shadows reach, so that a default map can hold them.
#pragma once

#include "core/render/scene.hpp"

namespace cesium_terrain {

/// A box of the scene's pixels around `map`, and around the shadows that its sun, or its sun's
/// path, casts from its buildings onto the ground. Each counts up to `longest_in_heights` times its
/// building's height, and 5 km.
Box frame_with_shadows(const Scene& scene, const Box& map, double longest_in_heights = 20);

}  // namespace cesium_terrain
