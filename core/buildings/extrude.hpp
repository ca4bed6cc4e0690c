#pragma once

#include "core/render/solids.hpp"

namespace cesium_terrain {

/// A prism over a footprint whose triangles face up, with every triangle facing out. One that
/// stands in the ground needs no floor.
Mesh extrude(const Mesh& footprint, double bottom_m, double top_m, bool has_floor);

}  // namespace cesium_terrain
