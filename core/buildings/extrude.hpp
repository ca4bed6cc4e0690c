#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/render/solids.hpp"

namespace cesium_terrain {

/// The edges that only one triangle of a flat mesh has, courtyards included, each in that
/// triangle's direction.
std::vector<std::array<std::uint32_t, 2>> rim_edges(const Mesh& footprint);

/// A prism over a footprint whose triangles face up, with every triangle facing out. One that
/// stands in the ground needs no floor.
Mesh extrude(const Mesh& footprint, double bottom_m, double top_m, bool has_floor);

}  // namespace cesium_terrain
