#include "core/tiler/pyramid.hpp"

#include <set>

namespace cesium_terrain {
namespace {

/// Builds the levels above the subtrees.
class TopBuilder {
public:
    TopBuilder(const TileSettings& settings, const std::vector<TileKey>& roots,
               const std::function<SubtreeTop(const TileKey&)>& top_of)
        : settings_(settings), top_of_(top_of) {
        for (TileKey key : roots) {
            while (key.level >= 0 && wanted_.insert(key).second) {
                key = key.parent();
            }
        }
    }

    void build(const EmitTile& emit) {
        // A normal on a tile's border needs the neighbour's posts, so those are gathered first.
        if (settings_.normals) {
            visit_all([this](const TileKey& key, const Posts& posts, std::uint8_t) {
                remember_inner_lines(key, posts.heights_m);
            });
        }
        visit_all([&](const TileKey& key, const Posts& posts, std::uint8_t child_mask) {
            emit(LevelEncoder(settings_, key, posts, slopes_of(key, posts.heights_m),
                              settings_.deepest_level - key.level)
                     .encode(key, child_mask));
        });
    }

private:
    using Visit = std::function<void(const TileKey&, const Posts&, std::uint8_t child_mask)>;

    void visit_all(const Visit& visit) const {
        for (std::int64_t x = 0; x < settings_.tiling.columns(0); ++x) {
            if (const SubtreeTop top = visit_under({0, x, 0}, visit); !top.has_tile) {
                visit({0, x, 0}, top.posts, 0);
            }
        }
    }

    SubtreeTop visit_under(const TileKey& key, const Visit& visit) const {
        if (!wanted_.contains(key)) {
            return {};
        }
        if (key.level == subtree_level(settings_.deepest_level)) {
            return top_of_(key);
        }
        Posts below = Posts::outside(2 * tile_cells + 1);
        std::uint8_t child_mask = 0;
        for (int bit = 0; bit < 4; ++bit) {
            const TileKey child = key.child(bit);
            if (!wanted_.contains(child)) {
                continue;
            }
            const SubtreeTop top = visit_under(child, visit);
            child_mask |= top.has_tile ? 1 << bit : 0;
            const glm::ivec2 at = glm::ivec2(child.x % 2, child.y % 2) * tile_cells;
            top.posts.heights_m.view().copy_to(
                below.heights_m.view().part(at.x, at.y, tile_posts, tile_posts));
            top.posts.kinds.view().copy_to(
                below.kinds.view().part(at.x, at.y, tile_posts, tile_posts));
        }
        SubtreeTop own{below.halved(), child_mask != 0};
        if (own.has_tile) {
            visit(key, own.posts, child_mask);
        }
        return own;
    }

    void remember_inner_lines(const TileKey& key, const PostGrid& heights_m) {
        auto& lines = inner_lines_[key];
        for (const Border::Side side : Border::sides) {
            for (int i = 0; i < tile_posts; ++i) {
                const glm::ivec2 post = Border::post(side, i, tile_cells) - Border::outward(side);
                lines[side][i] = heights_m.at(post.x, post.y);
            }
        }
    }

    std::optional<BorderSlopes> slopes_of(const TileKey& key, const PostGrid& heights_m) const {
        if (!settings_.normals) {
            return std::nullopt;
        }
        PostGrid wider(tile_posts + 2, tile_posts + 2, no_value);
        heights_m.view().copy_to(wider.view().part(1, 1, tile_posts, tile_posts));
        for (const Border::Side side : Border::sides) {
            const auto beyond = inner_lines_.find(
                Border::neighbour(key, side, settings_.tiling.columns(key.level)));
            for (int i = 0; i < tile_posts && beyond != inner_lines_.end(); ++i) {
                const glm::ivec2 post =
                    Border::post(side, i, tile_cells) + Border::outward(side) + 1;
                wider.at(post.x, post.y) = beyond->second[Border::opposite(side)][i];
            }
        }
        return slopes_inside(wider);
    }

    const TileSettings& settings_;
    const std::function<SubtreeTop(const TileKey&)>& top_of_;
    std::set<TileKey> wanted_;

    /// For each tile and side, the posts that lie one step inside it.
    std::map<TileKey, std::array<std::array<float, tile_posts>, 4>> inner_lines_;
};

/// Whether a tile of the deepest level is worth writing. Its posts begin at `first`.
bool is_wanted(const SubtreeSource& source, const TileKey& key, glm::ivec2 first) {
    const GridView<const PostKind> all = source.posts.kinds.view();
    const auto own = all.part(first.x, first.y, tile_posts, tile_posts);
    const auto inner = own.part(1, 1, tile_posts - 2, tile_posts - 2);
    // A subtree that is all void needs no tiles, since the levels above show the same surface.
    return has_any(inner, PostKind::measured) ||
           (has_any(inner, PostKind::bridged) && has_any(all, PostKind::measured)) ||
           (has_any(own, PostKind::measured) && source.reaches_into(key));
}

std::optional<BorderSlopes> slopes_of(const SubtreeSource& source, int step) {
    if (source.strips.front().size() == 0) {
        return std::nullopt;
    }
    BorderSlopes slopes;
    for (const Border::Side side : Border::sides) {
        slopes[side] = slopes_across(side, source.strips[side].view(), step);
    }
    return slopes;
}

}  // namespace

SubtreeTop build_subtree(const TileSettings& settings, const TileKey& root, SubtreeSource source,
                         const EmitTile& emit) {
    std::set<TileKey> written;
    for (int level = settings.deepest_level;; --level) {
        const int depth = level - root.level;
        const int levels_below = settings.deepest_level - level;
        const TileKey first{level, root.x << depth, root.y << depth};
        std::optional<LevelEncoder> encoder;
        for (int i = 0; i < 1 << 2 * depth; ++i) {
            const glm::ivec2 place(i >> depth, i % (1 << depth));
            const TileKey key{level, first.x + place.x, first.y + place.y};
            std::uint8_t child_mask = 0;
            for (int bit = 0; bit < 4; ++bit) {
                child_mask |= written.contains(key.child(bit)) ? 1 << bit : 0;
            }
            if (levels_below == 0 ? is_wanted(source, key, place * tile_cells) : child_mask != 0) {
                if (!encoder) {
                    encoder.emplace(settings, first, source.posts,
                                    slopes_of(source, 1 << levels_below), levels_below);
                }
                emit(encoder->encode(key, child_mask));
                written.insert(key);
            }
        }
        encoder.reset();
        if (depth == 0) {
            return {std::move(source.posts), !written.empty()};
        }
        source.posts = source.posts.halved();
    }
}

void build_top(const TileSettings& settings, const std::vector<TileKey>& roots,
               const std::function<SubtreeTop(const TileKey&)>& top_of, const EmitTile& emit) {
    TopBuilder(settings, roots, top_of).build(emit);
}

}  // namespace cesium_terrain
