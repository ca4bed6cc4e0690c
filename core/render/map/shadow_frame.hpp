// Finds how far the buildings' shadows reach, so that a default map can hold them.
#pragma once

#include "core/render/scene.hpp"

namespace cesium_terrain {

/// A box of the scene's pixels around a map of `size`, and around the shadows that its sun, or its
/// sun's path, casts on the ground. Each counts up to 20 times its building's height, and 5 km.
Box frame_with_shadows(const Scene& scene, Vec2 size);

}  // namespace cesium_terrain
