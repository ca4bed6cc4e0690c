// The codec of quantized-mesh-1.0, and what a simplifier must know of how it stores vertices.
#pragma once

#include "core/formats/codec.hpp"

namespace cesium_terrain {

/// The error that CesiumJS assumes of a mesh on a level.
double cesium_error_m(const Tiling& tiling, int level);

/// How far down its tile a row of posts lies in a mesh, which is even in latitude: from 0 to 1.
double mesh_row_fraction(const Tiling& tiling, const TileKey& key, double row);

}  // namespace cesium_terrain
