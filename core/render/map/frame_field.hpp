// The ground frames across one tile of a map, interpolated between a grid of nodes. A tile that is
// small on the ground needs only one frame.
#pragma once

#include "core/geo/ground_frame.hpp"
#include "core/light/sun.hpp"
#include "core/render/shading.hpp"

namespace cesium_terrain {

/// The frames are per sample of the tile, and not per pixel of raster space.
class FrameField {
public:
    FrameField(const GroundGeometry& geometry, const SampleWindow& window);

    const GroundFrame& centre() const { return centre_; }

    /// The unit normals along row `y`, from the metres that the surface gains per sample.
    void normals(int y, const float* slope_x, const float* slope_y, VectorBatch& normals) const;

    /// The sun at each node, for sun_along().
    Grid<glm::vec4> sun_at_nodes(const Sun& sun) const;

    /// The direction to the sun along row `y`.
    static void sun_along(const Grid<glm::vec4>& at_nodes, int y, VectorBatch& to_sun);

private:
    GroundFrame centre_;
    Grid<GroundFrame> nodes_;            ///< Empty if one frame serves.
    Grid<glm::vec4> samples_per_metre_;  ///< Along x and y per metre east, then per metre north.
};

}  // namespace cesium_terrain
