// Exact shadows of solids. Each triangle is tested against the receivers themselves, as in the
// irregular z-buffer (Johnson and others, 2005), so no shadow map aliases or needs its bias tuned.
// A light with a disc adds a rim that fades outwards (Chan and Durand's smoothies, 2003).
#pragma once

#include <functional>

#include "core/city/solids.hpp"
#include "core/light/caster.hpp"

namespace cesium_terrain {

/// Whether anything in one box may shade anything in another. See Receivers::metres_per_unit.
bool may_shade(const Box& caster, const Box& receivers, const glm::dmat3& metres_per_unit,
               const Vec3& to_light);

/// Does a Caster's work for solids in model space. `share_through` tells what share of the light
/// passes one, and is 1 for those that the caller leaves to others. Behind several, the least
/// share counts.
bool cast_solids(const Solids& solids, const std::function<float(const Solid&)>& share_through,
                 const Receivers& receivers, const LightRay& ray, GridView<float> light);

}  // namespace cesium_terrain
