#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "core/writer/level_encoder.hpp"

namespace cesium_terrain {

// A pyramid is built from subtrees that know nothing of each other, and then from their tops. So
// threads, a resumed run and shards on several machines all write the same bytes.

/// The level of the subtrees' roots.
constexpr int subtree_level(int deepest_level) {
    constexpr int levels_below = 3;
    return deepest_level > levels_below ? deepest_level - levels_below : 0;
}

/// What the levels above need to know of a subtree.
struct SubtreeTop {
    PostGrid posts{tile_posts, tile_posts, std::numeric_limits<float>::quiet_NaN()};
    bool has_tile = false;
};

using EmitTile = std::function<void(const TileKey&, Bytes)>;

/// Emits the tiles under `root` that have data. `posts` are those of the deepest level.
SubtreeTop build_subtree(const TileRecipe& recipe, const TileKey& root, PostGrid posts,
                         const EmitTile& emit);

/// Emits the tiles above the subtrees at `roots`, and both of the tileset's roots in any case.
void build_top(const TileRecipe& recipe, const std::vector<TileKey>& roots,
               const std::function<SubtreeTop(const TileKey&)>& top_of, const EmitTile& emit);

}  // namespace cesium_terrain
