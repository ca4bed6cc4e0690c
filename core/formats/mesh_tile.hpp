// A decoded quantized mesh, which gives heights from its own triangles.
#pragma once

#include "core/formats/mesh_format.hpp"

namespace cesium_terrain {

/// A mesh has no cells of its own; this many stand for a side of its tile.
inline constexpr int mesh_cells = 256;

/// Where triangles overlap, the first in the file gives the height, as in Cesium.
std::shared_ptr<const Tile> make_mesh_tile(QuantizedMesh mesh);

}  // namespace cesium_terrain
