// Shadows of trees. As in UMEP, a ray that meets any crown keeps a fixed share of its light,
// however many crowns it passes through.
#pragma once

#include "core/city/solids.hpp"
#include "core/light/caster.hpp"

namespace cesium_terrain {

/// The shares of the light that pass a crown.
struct Transmittance {
    double in_leaf = 0.03;
    double bare = 0.5;
};

/// `solids` are in model space, and outlive the caster. It passes over the buildings among them.
std::unique_ptr<const Caster> tree_caster(const Solids& solids, Transmittance transmittance);

}  // namespace cesium_terrain
