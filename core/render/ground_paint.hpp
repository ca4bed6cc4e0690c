// The colour and gloss of the ground, for maps and views alike.
#pragma once

#include "core/render/scene.hpp"

namespace cesium_terrain {

struct GroundPaint {
    std::array<Grid<float>, 3> colour;
    Grid<float> gloss;
};

/// Tints the samples of `window` by height, then lays the water and the draped image over that.
GroundPaint paint_ground(const Scene& scene, const SampleWindow& window,
                         GridView<const float> heights_m);

}  // namespace cesium_terrain
