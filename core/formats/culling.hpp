// Whether a mesh's header would make CesiumJS cull the tile while it is in view.
#pragma once

#include "core/formats/mesh_format.hpp"
#include "core/geo/geometry.hpp"
#include "core/geo/tiling.hpp"

namespace cesium_terrain {

/// What is wrong with the header's bounding sphere and horizon point; empty if nothing is.
struct CullingFaults {
    std::string sphere;
    std::string horizon_point;
};

/// Where Cesium puts the mesh's vertices.
std::vector<Vec3> earth_centred_vertices(const QuantizedMesh& mesh, const Tiling& tiling,
                                         const TileKey& key);

CullingFaults culling_faults(const QuantizedMesh& mesh, const Tiling& tiling, const TileKey& key);

}  // namespace cesium_terrain
