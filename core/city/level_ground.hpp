// Stands solids on level ground that has no height of its own for them to agree with.
#pragma once

#include <vector>

#include "core/city/grounding.hpp"

namespace cesium_terrain {

/// Sets the lift of one layer's solids. Each comes down to the ground, but one that is stacked on
/// another, or bridges two, moves with that. A model that was drawn on this ground stays as it is,
/// with its cellars and bridges.
void stand_on_level_ground(std::vector<GroundedBuilding*> solids, const Workers& workers);

}  // namespace cesium_terrain
