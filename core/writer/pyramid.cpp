#include "core/writer/pyramid.hpp"

#include <algorithm>
#include <set>

namespace cesium_terrain {
namespace {

class TopBuilder {
public:
    TopBuilder(const TileRecipe& recipe, const std::vector<TileKey>& roots,
               const std::function<SubtreeTop(const TileKey&)>& top_of, const EmitTile& emit)
        : recipe_(recipe), top_of_(top_of), emit_(emit) {
        for (TileKey key : roots) {
            while (key.level >= 0 && wanted_.insert(key).second) {
                key = key.parent();
            }
        }
    }

    SubtreeTop build(const TileKey& key) const {
        if (!wanted_.contains(key)) {
            return {};
        }
        if (key.level == subtree_level(recipe_.deepest_level)) {
            return top_of_(key);
        }
        PostGrid below(2 * tile_cells + 1, 2 * tile_cells + 1,
                       std::numeric_limits<float>::quiet_NaN());
        std::uint8_t child_mask = 0;
        for (int bit = 0; bit < 4; ++bit) {
            const TileKey child = key.child(bit);
            if (!wanted_.contains(child)) {
                continue;
            }
            const SubtreeTop top = build(child);
            child_mask |= top.has_tile ? 1 << bit : 0;
            for (int y = 0; y < tile_posts; ++y) {
                std::copy_n(
                    top.posts.row(y), tile_posts,
                    &below.at(int(child.x % 2) * tile_cells, int(child.y % 2) * tile_cells + y));
            }
        }
        SubtreeTop own{halve(below), child_mask != 0};
        if (own.has_tile) {
            emit_(key, LevelEncoder(recipe_, key, own.posts).encode(key, child_mask));
        }
        return own;
    }

private:
    const TileRecipe& recipe_;
    const std::function<SubtreeTop(const TileKey&)>& top_of_;
    const EmitTile& emit_;
    std::set<TileKey> wanted_;
};

}  // namespace

SubtreeTop build_subtree(const TileRecipe& recipe, const TileKey& root, PostGrid posts,
                         const EmitTile& emit) {
    std::set<TileKey> written;
    for (int level = recipe.deepest_level;; --level) {
        const int depth = level - root.level;
        const TileKey first{level, root.x << depth, root.y << depth};
        std::optional<LevelEncoder> encoder;
        for (int i = 0; i < 1 << 2 * depth; ++i) {
            const glm::ivec2 place(i >> depth, i % (1 << depth));
            const TileKey key{level, first.x + place.x, first.y + place.y};
            std::uint8_t child_mask = 0;
            for (int bit = 0; bit < 4; ++bit) {
                child_mask |= written.contains(key.child(bit)) ? 1 << bit : 0;
            }
            // Data that only touches a tile's edge is its neighbour's.
            const auto inner = posts.view().part(place.x * tile_cells + 1, place.y * tile_cells + 1,
                                                 tile_cells - 1, tile_cells - 1);
            if (level == recipe.deepest_level ? has_any_height(inner.read_only())
                                              : child_mask != 0) {
                if (!encoder) {
                    encoder.emplace(recipe, first, posts);
                }
                emit(key, encoder->encode(key, child_mask));
                written.insert(key);
            }
        }
        if (depth == 0) {
            return {std::move(posts), !written.empty()};
        }
        posts = halve(posts);
    }
}

void build_top(const TileRecipe& recipe, const std::vector<TileKey>& roots,
               const std::function<SubtreeTop(const TileKey&)>& top_of, const EmitTile& emit) {
    const TopBuilder builder(recipe, roots, top_of, emit);
    for (std::int64_t x = 0; x < recipe.tiling.columns(0); ++x) {
        const TileKey root{0, x, 0};
        if (const SubtreeTop top = builder.build(root); !top.has_tile) {
            emit(root, LevelEncoder(recipe, root, top.posts).encode(root, 0));
        }
    }
}

}  // namespace cesium_terrain
