// Samples a tileset's surface at scattered points, decoding each tile once.
#pragma once

#include <span>

#include "core/terrain/surface.hpp"

namespace cesium_terrain {

/// The surface's heights, down to `level`, at many points in any order; NaN where there is no
/// terrain. The three spans have one length.
void sample_points(const Surface& surface, int level, std::span<const double> lon_deg,
                   std::span<const double> lat_deg, std::span<double> heights_m);

}  // namespace cesium_terrain
