// Questions about solids as they are seen from straight above. Trees are never counted.
#pragma once

#include <optional>

#include "core/city/building.hpp"
#include "core/city/solids.hpp"

namespace cesium_terrain {

/// The height of the highest roof over a place, or nothing if no building covers it.
std::optional<double> roof_over(const Solids& solids, Vec2 place);

/// Whether the point is within a building.
bool is_inside(const Solids& solids, const Vec3& point);

/// The sum over its triangles, so for a level mesh.
double area_in_plan(MeshView mesh);

/// So many places, spread evenly over what a mesh covers. There are none if it has no area.
std::vector<Vec2> spread_over(MeshView mesh, int count);

/// The outline of what a mesh covers.
std::vector<Face> footprint_of(MeshView mesh);

/// The faces as one level solid, to be asked what it covers.
LooseSolid flat_solid(const std::vector<Face>& faces);

}  // namespace cesium_terrain
