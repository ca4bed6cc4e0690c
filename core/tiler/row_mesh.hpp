// Meshes ground that is so rough that most of its points must stay. Where those lie in rows, each
// row is thinned as a line and joined to the next, and no triangle needs measuring.
#pragma once

#include <optional>

#include "core/tiler/simplify.hpp"

namespace cesium_terrain {

/// Keeps all of `border`, and a vertex at least every `longest_step` along each row. Returns
/// nothing unless the candidates come in even rows from the north-west, and half of
/// them stay.
std::optional<Simplified> mesh_by_rows(std::span<const MeshVertex> border,
                                       std::span<const MeshVertex> candidates, int longest_step,
                                       const SimplifyOptions& options);

}  // namespace cesium_terrain
