// A pyramid is built from independent subtrees, and the levels above them from their roots' posts.
// So threads, a resumed run and shards on several machines all write the same bytes.
#pragma once

#include "core/stores/coverage.hpp"
#include "core/tiler/level_encoder.hpp"

namespace cesium_terrain {

/// The level of the subtrees' roots. One coverage file describes a subtree.
constexpr int subtree_level(int deepest_level) {
    return deepest_level > coverage_depth ? deepest_level - coverage_depth : 0;
}

/// What a subtree is made from.
struct SubtreeSource {
    Posts posts;  ///< Those of the deepest level.

    /// For normals: the posts along each side, as far in and out as the root's posts are apart.
    std::array<PostGrid, 4> strips;

    /// Whether the source reaches into a tile of the deepest level that has it only on its border.
    std::function<bool(const TileKey&)> reaches_into;
};

/// What the levels above need to know of a subtree.
struct SubtreeTop {
    Posts posts = Posts::outside(tile_posts);
    bool has_tile = false;
};

/// Emits the tiles under `root` that have data.
SubtreeTop build_subtree(const TileSettings& settings, const TileKey& root, SubtreeSource source,
                         const EmitTile& emit);

/// Emits the tiles above the subtrees at `roots`, and both of the tileset's roots in any case.
/// For normals, `top_of` is asked twice.
void build_top(const TileSettings& settings, const std::vector<TileKey>& roots,
               const std::function<SubtreeTop(const TileKey&)>& top_of, const EmitTile& emit);

}  // namespace cesium_terrain
