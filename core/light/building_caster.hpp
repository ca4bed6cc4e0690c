// Exact shadows of buildings. Each triangle is tested against the receivers themselves, as in the
// irregular z-buffer (Johnson and others, 2005), so no shadow map aliases or needs its bias tuned.
#pragma once

#include "core/city/solids.hpp"
#include "core/light/caster.hpp"

namespace cesium_terrain {

/// `buildings` are in model space, and outlive the caster.
std::unique_ptr<const Caster> building_caster(const Solids& buildings);

}  // namespace cesium_terrain
