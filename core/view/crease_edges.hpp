#pragma once

#include <array>
#include <vector>

#include "core/render/solids.hpp"

namespace cesium_terrain {

using Segments = std::vector<std::array<Vec3, 2>>;

/// The edges that one would draw: where two faces meet at an angle, or one ends.
std::vector<Segments> crease_edges(const Solids& solids, const Workers& workers);

}  // namespace cesium_terrain
