// What a write of tiles has done.
#pragma once

#include "core/tiler/tile_draft.hpp"

namespace cesium_terrain {

struct TileResult {
    bool is_finished = false;    ///< False after one shard of many, which leaves no tileset yet.
    bool was_published = false;  ///< False too if an earlier run had left nothing to do.
    int deepest_level = 0;
    std::int64_t tiles = 0;
    std::int64_t tiles_written = 0;
    std::int64_t tiles_removed = 0;
    std::int64_t bytes_written = 0;
    ErrorSums errors;
};

}  // namespace cesium_terrain
