#pragma once

#include <optional>

#include "core/base/gzip.hpp"
#include "core/geo/tiling.hpp"
#include "core/tiler/simplify.hpp"

namespace cesium_terrain {

/// The error that CesiumJS assumes of a mesh on a level.
double cesium_error_m(const Tiling& tiling, int level);

/// How far down its tile a row of posts lies in a mesh, which is even in latitude: from 0 to 1.
double mesh_row_fraction(const Tiling& tiling, const TileKey& key, int row);

/// A quantized-mesh-1.0 tile. `posts` has no NaN, and the tile's start at `first` in it. An empty
/// `water_mask` is left out. It has normals if the slopes across the rim of `posts` are given.
Bytes encode_mesh(const Tiling& tiling, const TileKey& key, const PostGrid& posts, glm::ivec2 first,
                  const Simplification::TileMesh& mesh, const std::optional<RimSlopes>& normals,
                  const Bytes& water_mask);

/// Another tileset's inflated mesh, with the same triangles, as it can stand in one of ours. It
/// loses all extensions but normals and water, and a header that would hide it is made anew.
Bytes adopt_mesh(Bytes file, const Tiling& tiling, const TileKey& key);

}  // namespace cesium_terrain
