#pragma once

#include "core/geo/ground_frame.hpp"
#include "core/light/height_pyramid.hpp"

namespace cesium_terrain {

/// A square of samples of a scene's grid. Its sides are multiples of 16.
struct ShadowQuery {
    SampleWindow grid;
    glm::ivec2 first;   ///< The square's first sample.
    GroundFrame frame;  ///< For the grid's samples, not the scene's pixels.
    Vec3 to_sun;        ///< East, north and up; above the horizon.

    /// Shadows that reach above these heights may be reported as higher than they are.
    GridView<const float> enough_m;
};

/// Raises each of `shadow_top_m` to the height up to which the terrain hides the sun there. Start
/// them at the receivers' heights, and a receiver is in shadow if its own was raised.
///
/// Rays are followed exactly over the triangles of the grid, across every edge, and over the curve
/// of the Earth. Far ground is taken from coarser grids, whose cells look smaller from the receiver
/// than the sun does.
void cast_terrain_shadows(const HeightPyramid& pyramid, const ShadowQuery& query,
                          GridView<float> shadow_top_m);

}  // namespace cesium_terrain
