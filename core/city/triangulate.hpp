// Cuts the faces of buildings into triangles.
#pragma once

#include "core/city/building.hpp"
#include "core/city/solids.hpp"

namespace cesium_terrain {

/// Adds a face's triangles to `mesh`. The face may have holes, lie in any plane, be unclosed or
/// cross itself; one without an area adds nothing. Seen along `axis`, the one it faces most, the
/// triangles have positive areas.
void add_triangles(const Face& face, int axis, Mesh& mesh);

/// The axis that a face faces most.
int main_axis(const Face& face);

}  // namespace cesium_terrain
