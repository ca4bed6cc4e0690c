// Chooses a mesh's vertices among a tile's posts and its source's pixels. Each side is simplified
// by itself, from what lies on it, so neighbours get the same vertices there without asking each
// other.
#pragma once

#include "core/tiler/tile_draft.hpp"

namespace cesium_terrain {

/// `heights_m` are the draft's posts with the fill. The distances of its pixels go into `errors`.
TileMesh mesh_tile(const TileSettings& settings, const TileDraft& draft, const PostGrid& heights_m,
                   ErrorSums& errors);

}  // namespace cesium_terrain
