// Shadows of buildings, which let no light through.
#pragma once

#include "core/city/solids.hpp"
#include "core/light/caster.hpp"

namespace cesium_terrain {

/// `solids` are in model space, and outlive the caster. It passes over the trees among them.
std::unique_ptr<const Caster> building_caster(const Solids& solids);

}  // namespace cesium_terrain
