// How a source fades into what lies under it, inside its own edge and around its voids.
#pragma once

#include <cstdint>

#include "core/base/grid.hpp"

namespace cesium_terrain {

/// Weights from 0 to 1 for the posts that lie `width` inside `has_data`, whose values are 0 or 1.
/// They reach 1 within `width` posts of an edge, and sooner around a smaller void, so that
/// scattered voids do not drag a survey towards the ground beneath it.
Grid<float> feather_weights(const Grid<std::uint8_t>& has_data, int width);

}  // namespace cesium_terrain
