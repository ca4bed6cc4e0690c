#pragma once

#include <array>

#include "core/render/scene.hpp"

namespace cesium_terrain {

/// The material of the ground at the samples of a window.
struct GroundPaint {
    std::array<Grid<float>, 3> colour;
    Grid<float> gloss;
};

/// The tint for `heights_m`, under water and then under the draped image.
GroundPaint paint_ground(const Scene& scene, const SampleWindow& window,
                         GridView<const float> heights_m);

}  // namespace cesium_terrain
