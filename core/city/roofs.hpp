// Pitched roofs over footprints. Each shape is a profile that rises from some sides of the
// footprint, so a roof is the lowest of a set of planes.
#pragma once

#include <string_view>

#include "core/city/building.hpp"
#include "core/city/solids.hpp"

namespace cesium_terrain {

/// By a value of OpenStreetMap's roof:shape or Overture's roof_shape. Null if it is flat or
/// unknown.
const RoofShape* roof_shape_named(std::string_view name);

struct Roof {
    Mesh mesh;  ///< It covers the footprint. Its Z is 0 at the ridge, and negative below.
    double height_m = 0;
};

/// The roof is no higher than `most_m`. There is none for a footprint of hundreds of corners.
std::optional<Roof> shape_roof(MeshView footprint, const Appearance& tags, double most_m,
                               const glm::dmat2& metres_per_pixel);

}  // namespace cesium_terrain
