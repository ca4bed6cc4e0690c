// Greedy insertion (Garland and Heckbert, Fast polygonal approximation of terrains and height
// fields, 1995): the point that is furthest from the triangles becomes a vertex, until all are near
// enough.
#pragma once

#include <span>

#include "core/formats/codec.hpp"

namespace cesium_terrain {

/// The most points that simplify() takes, of both kinds together.
inline constexpr std::size_t most_candidates = 32000;

struct Simplified {
    TileMesh mesh;
    std::vector<float> errors_m;  ///< How far each candidate is from the triangles.
};

/// Keeps all of `kept`, and as few of the `candidates` as bring the rest within `max_error_m`.
/// `kept` begins with the corners, counter-clockwise from the south-west. No candidate lies on the
/// tile's border.
Simplified simplify(std::span<const MeshVertex> kept, std::span<const MeshVertex> candidates,
                    float max_error_m);

}  // namespace cesium_terrain
