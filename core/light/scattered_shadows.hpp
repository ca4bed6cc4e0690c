// The terrain's shadow on receivers that stand on no grid, such as sensors. Shadow tops are found
// on a grid around them, and interpolated.
#pragma once

#include "core/light/caster.hpp"
#include "core/light/height_pyramid.hpp"

namespace cesium_terrain {

/// Does Caster::attenuate for `caster`, which has the shadow tops of the pyramid's terrain.
bool attenuate_scattered(const Caster& caster, const HeightPyramid& pyramid,
                         const Receivers& receivers, const Vec3& to_light, GridView<float> light);

}  // namespace cesium_terrain
