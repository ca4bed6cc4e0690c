// Greedy insertion (Garland and Heckbert, Fast polygonal approximation of terrains and height
// fields, 1995): the point that is furthest from the triangles becomes a vertex, until all are near
// enough.
#pragma once

#include <span>

#include "core/tiler/tile_draft.hpp"

namespace cesium_terrain {

/// The most points that simplify() takes, of both kinds together.
inline constexpr std::size_t most_candidates = 32000;

struct SimplifyOptions {
    float max_error_m = 0;
    bool prunes = false;       ///< It takes twice as long, for a third fewer triangles.
    std::size_t measured = 0;  ///< The errors are those of so many of the first candidates.
    /// How many times each candidate's error counts towards `max_error_m`. Empty for once.
    std::span<const float> weights;
};

struct Simplified {
    TileMesh mesh;
    ErrorSums errors;
};

/// Keeps all of `kept`, and as few of the `candidates` as bring the rest within the error.
/// `kept` begins with the corners, counter-clockwise from the south-west. No candidate lies on the
/// tile's border.
Simplified simplify(std::span<const MeshVertex> kept, std::span<const MeshVertex> candidates,
                    const SimplifyOptions& options);

}  // namespace cesium_terrain
