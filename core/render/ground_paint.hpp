// The colour and gloss of the ground, for maps and views alike.
#pragma once

#include "core/render/scene.hpp"

namespace cesium_terrain {

inline const Colour contour_colour(0.20F, 0.14F, 0.09F);

struct GroundPaint {
    std::array<Grid<float>, 3> colour;
    Grid<float> gloss;
};

/// Tints the samples of `window` by height, then lays the water and the draped image over that.
/// `ground` is the terrain's source window for them.
GroundPaint paint_ground(const Scene& scene, const SampleWindow& window, const SourceWindow& ground,
                         const Grid<float>& heights_m);

/// The least depth in which a picture's shadow from the terrain fades in, for samples that are
/// `step` apart in raster space and `step_m` on the ground.
float least_penumbra_m(const Scene& scene, double step, double step_m, const Vec3& to_sun);

/// Draws the look's contours on all but the rim of a map's paint. Every fifth is heavier.
void paint_contours(const Scene& scene, const Grid<float>& heights_m, GroundPaint& paint);

/// Measures the sea's depth, and how far the water is from the shore, within `window`.
void survey_water(const SampleWindow& window, Scene& scene);

}  // namespace cesium_terrain
