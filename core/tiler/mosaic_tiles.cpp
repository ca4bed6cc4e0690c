// A mosaic as a pyramid of tiles. It is cut into subtrees of up to four levels, each as deep as its
// own sources, and the levels above them are built from their roots' posts.

#include <utility>

#include "core/tiler/border_slopes.hpp"
#include "core/tiler/checkpoint.hpp"
#include "core/tiler/mosaic.hpp"
#include "core/tiler/tile_maker.hpp"

namespace cesium_terrain {
namespace {

/// A tile's posts, and whether and how it is written.
struct Node : SubtreeTop {
    std::uint8_t child_mask = 0;
    bool is_new = false;  ///< A source has a post in it, so the base's file will not do.
};

class MosaicTiles final : public TileMaker {
public:
    MosaicTiles(const std::vector<const MosaicSource*>& sources,
                const std::optional<SourceTileset>& base, TileSettings settings,
                const Context& context)
        : TileMaker(std::move(settings)),
          workers_(context.threads),
          base_settings_(settings_for_base(base)),
          base_(base ? std::make_unique<SourceTiles>(*base, base_settings_) : nullptr),
          mosaic_(sources, base_.get(), settings_, context) {
        std::vector<LonLatBox> boxes;
        if (base_) {
            boxes.push_back(base_->bounds());
            settings_.water_mask = base_settings_.water_mask;
            check_block_count(base_->retiling().block_count());
        }
        bounds_ = box_around(sources, std::move(boxes));
        for (std::int64_t x = 0; x < settings_.tiling.columns(0); ++x) {
            find_parts({0, x, 0});
        }
        sort_parts();
    }

    std::uint32_t fingerprint() const override { return mosaic_.fingerprint(); }

    Summary make_part(const TileKey& root, const EmitTile& emit) const override {
        Summary summary{.source_checksum =
                            settings_.water_mask ? crc32(settings_.water_mask(root)) : 0};
        const int deepest = depth_under(root);
        if (const MosaicLayer* layer = mosaic_.layer_at(deepest);
            layer != nullptr && layer->root_over(root) == root) {
            summary.has_voids = mosaic_.block(*layer, root)->has_voids;
        }
        PartStrips strips(mosaic_, settings_.tiling, root, deepest);
        std::map<TileKey, Node> below;
        for (int level = deepest; level >= root.level; --level) {
            std::map<TileKey, Node> nodes = gather_level(root, level, below);
            std::map<TileKey, InnerLines> lines;
            for (const auto& [key, node] : nodes) {
                const auto kinds = node.posts.kinds.view();
                summary.source_checksum =
                    summary.source_checksum * 31 + checksum_of(node.posts.heights_m);
                summary.has_voids = summary.has_voids || has_any(kinds, PostKind::bridged) ||
                                    has_any(kinds, PostKind::outside);
                if (emit && settings_.normals) {
                    lines.emplace(key, inner_lines_of(node.posts.heights_m));
                }
            }
            for (const auto& [key, node] : nodes) {
                if (!emit || !node.has_tile) {
                    continue;
                }
                if (auto kept = kept_tile(key, node)) {
                    emit(std::move(*kept));
                    continue;
                }
                TileDraft draft = draft_of(key, node, lines);
                if (draft.slopes) {
                    strips.set_slopes(draft);
                }
                emit(encode_tile(settings_, draft));
            }
            below = std::move(nodes);
        }
        summary.top = below.at(root);
        return summary;
    }

    std::uint32_t source_checksum(const TileKey& root) const override {
        return make_part(root, {}).source_checksum;
    }

    std::uint32_t stamp_of(const TileKey& root) const override {
        if (base_) {
            return 0;
        }
        // Past the feathering, a post reaches one cell into each layer beneath, and a normal as
        // far as the root's posts are apart.
        const int deepest = depth_under(root);
        std::string text = concat(deepest);
        for (const MosaicLayer& layer : mosaic_.layers()) {
            const double margin = settings_.feather_posts + 8 + layer.cells_of(root) / tile_cells;
            // A mesh's error depends on the relief of a whole block, which may hold more than the
            // part.
            const MosaicLayer* over = first_layer_over(root, std::max(root.level, layer.depth()));
            for (const std::uint32_t stamp : layer.stamps_near(
                     over != nullptr ? over->root_over(root).value() : root, margin)) {
                text += ' ' + std::to_string(stamp);
            }
            text += layer.depth() >= root.level && layer.meets(root) ? concat(" on ", layer.depth())
                                                                     : "";
        }
        // Tiles on the border keep more posts if a neighbour goes deeper.
        for (int depth = 0; depth <= deepest - root.level; ++depth) {
            const MosaicLayer* layer = mosaic_.layer_at(root.level + depth);
            for (int i = 0; layer != nullptr && layer->meets(root) && i < 4 << depth; ++i) {
                const auto side = Border::sides[i % 4];
                const glm::ivec2 place = Border::post(side, i / 4, (1 << depth) - 1);
                const TileKey key{root.level + depth, (root.x << depth) + place.x,
                                  (root.y << depth) + place.y};
                text += goes_deeper(neighbour_of(key, side)) ? '+' : '-';
            }
        }
        return std::max(1U, crc32(Bytes(text.begin(), text.end())));
    }

    void make_top(const TopWork& work) const override {
        // A normal on a tile's border needs the neighbour's posts, so those are gathered first.
        std::map<TileKey, InnerLines> lines;
        if (settings_.normals) {
            visit_top(work, [&](const TileKey& key, const Node& node) {
                lines.emplace(key, inner_lines_of(node.posts.heights_m));
            });
        }
        std::vector<TileDraft> drafts;
        const auto encode_drafts = [&] {
            std::vector<EncodedTile> tiles(drafts.size());
            workers_->for_each(drafts.size(), [&](std::size_t i) {
                tiles[i] = encode_tile(settings_, drafts[i]);
            });
            for (EncodedTile& tile : tiles) {
                work.emit(std::move(tile));
            }
            drafts.clear();
        };
        visit_top(work, [&](const TileKey& key, const Node& node) {
            if (auto kept = kept_tile(key, node)) {
                return work.emit(std::move(*kept));
            }
            TileDraft draft = draft_of(key, node, lines);
            if (!draft.pixels.empty() || base_ ||
                !work.is_unchanged(key, checksum_of_draft(draft))) {
                drafts.push_back(std::move(draft));
            }
            if (std::ssize(drafts) >= 16 * workers_->threads()) {
                encode_drafts();
            }
        });
        encode_drafts();
    }

private:
    using Visit = std::function<void(const TileKey&, const Node&)>;

    /// The shallowest layer, from `least_depth` on, that has the tile within one of its blocks.
    const MosaicLayer* first_layer_over(const TileKey& key, int least_depth) const {
        const auto found = std::ranges::find_if(mosaic_.layers(), [&](const MosaicLayer& layer) {
            return layer.depth() >= least_depth && layer.root_over(key);
        });
        return found != mosaic_.layers().end() ? &*found : nullptr;
    }

    bool goes_deeper(const TileKey& key) const { return mosaic_.has_source_in(key, key.level + 1); }
    bool is_in_base(const TileKey& key) const { return base_ && base_->retiling().contains(key); }
    bool is_planned(const TileKey& key) const {
        return mosaic_.has_source_in(key, key.level) || is_in_base(key);
    }

    /// Whether anything under the tile is too deep for one part.
    bool is_above_parts(const TileKey& key) const {
        return (base_ && base_->retiling().goes_down(key, coverage_depth + 1)) ||
               std::ranges::any_of(mosaic_.layers(), [&](const MosaicLayer& layer) {
                   return layer.has_root_below(key);
               });
    }

    void find_parts(const TileKey& key) {
        if (is_above_parts(key)) {
            for (int bit = 0; bit < 4; ++bit) {
                find_parts(key.child(bit));
            }
        } else if (is_planned(key)) {
            parts_.push_back(key);
        }
    }

    int depth_under(const TileKey& root) const {
        int depth = coverage_depth;
        while (depth > 0 && !mosaic_.has_source_in(root, root.level + depth) &&
               !(base_ && base_->retiling().goes_down(root, depth))) {
            --depth;
        }
        return root.level + depth;
    }

    TileKey neighbour_of(const TileKey& key, Border::Side side) const {
        return Border::neighbour(key, side, settings_.tiling.columns(key.level));
    }

    /// A tile has its children's posts, filtered, where those are from a deeper source. Its other
    /// posts are the mosaic's on its own level. `child` gives null for one that was not planned.
    Node gather(const TileKey& key,
                const std::function<const SubtreeTop*(const TileKey&)>& child) const {
        Node node;
        std::optional<Posts> below;
        const bool has_detail = goes_deeper(key);
        for (int bit = 0; bit < 4; ++bit) {
            const TileKey own = key.child(bit);
            if (const SubtreeTop* top = child(own)) {
                node.child_mask |= top->has_tile ? 1 << bit : 0;
                node.is_new = node.is_new || (top->has_tile && !is_in_base(own));
                if (has_detail) {
                    below = below ? std::move(below) : Posts::outside(2 * tile_cells + 1);
                    top->posts.copy_to({0, 0}, tile_posts, *below,
                                       glm::ivec2(own.x % 2, own.y % 2) * tile_cells);
                }
            }
        }
        if (below) {
            node.posts = below->halved();
            for (std::size_t i = 0; i < node.posts.kinds.size(); ++i) {
                const bool is_detail = node.posts.depths.data()[i] > key.level;
                node.posts.heights_m.data()[i] =
                    is_detail ? node.posts.heights_m.data()[i] : no_value;
                node.posts.kinds.data()[i] =
                    is_detail ? node.posts.kinds.data()[i] : PostKind::outside;
                node.posts.depths.data()[i] =
                    is_detail ? node.posts.depths.data()[i] : Posts::no_depth;
            }
        }
        if (mosaic_.has_source_in(key, 0) || !is_in_base(key)) {
            mosaic_.fill(key, node.posts);
            node.is_new = node.is_new || !is_in_base(key) ||
                          std::ranges::max(node.posts.depths) != Posts::no_depth;
        }
        node.has_tile = key.level == 0 || node.child_mask != 0 || ends_here(key, node.posts) ||
                        (base_ && base_->has(key));
        return node;
    }

    std::map<TileKey, Node> gather_level(const TileKey& root, int level,
                                         const std::map<TileKey, Node>& below) const {
        const int depth = level - root.level;
        std::map<TileKey, Node> nodes;
        for (int i = 0; i < 1 << 2 * depth; ++i) {
            const TileKey key{level, (root.x << depth) + (i >> depth),
                              (root.y << depth) + i % (1 << depth)};
            if (is_planned(key)) {
                nodes.emplace(key, gather(key, [&](const TileKey& child) {
                                  return below.contains(child) ? &below.at(child) : nullptr;
                              }));
            }
        }
        return nodes;
    }

    /// Whether a source that ends on the tile's level has enough in it to be worth a tile.
    bool ends_here(const TileKey& key, const Posts& posts) const {
        const MosaicLayer* layer = mosaic_.layer_at(key.level);
        const auto root = layer != nullptr ? layer->root_over(key) : std::nullopt;
        if (!root) {
            return false;
        }
        const auto has = [&](PostKind kind, int inset) {
            for (int y = inset; y < tile_posts - inset; ++y) {
                for (int x = inset; x < tile_posts - inset; ++x) {
                    if (posts.kinds.at(x, y) == kind && posts.depths.at(x, y) == key.level) {
                        return true;
                    }
                }
            }
            return false;
        };
        // A pixel's centre can lie in the tile only if a source reaches over half a cell into it.
        const Vec2 corner = Vec2(key.x, key.y) * double(tile_cells);
        const auto reaches_in = [&](const MosaicSource* source) {
            return std::ranges::any_of(std::array{0.51, 1.49}, [&](double inset) {
                const PostGrid heights_m =
                    source->heights_m({corner + inset, Vec2(1), tile_cells - 1, tile_cells - 1});
                return has_any_height(heights_m.view());
            });
        };
        // A block that is all void needs no tiles, since the levels above show the same surface.
        return has(PostKind::measured, 1) ||
               (has(PostKind::bridged, 1) && mosaic_.block(*layer, *root)->has_own_data) ||
               (has(PostKind::measured, 0) &&
                std::ranges::any_of(layer->sources_near(corner, corner + double(tile_cells), 1),
                                    reaches_in));
    }

    std::optional<EncodedTile> kept_tile(const TileKey& key, const Node& node) const {
        return node.is_new || !base_ ? std::nullopt : base_->kept(key, node.child_mask);
    }

    TileDraft draft_of(const TileKey& key, const Node& node,
                       const std::map<TileKey, InnerLines>& lines) const {
        TileDraft draft{key, node.posts, node.child_mask};
        if (!node.is_new) {
            mosaic_.fill(key, draft.posts);
        }
        if (settings_.codec->is_mesh || settings_.measures_errors) {
            draft.pixels = mosaic_.pixels_on(key, draft.posts);
        }
        if (settings_.codec->is_mesh) {
            mosaic_.add_coarser_pixels(draft);
        }
        if (const MosaicLayer* layer = first_layer_over(key, key.level)) {
            const TileKey root = layer->root_over(key).value();
            draft.set_relief(mosaic_.block(*layer, root)->relief_m, root);
        }
        for (const Border::Side side : Border::sides) {
            draft.is_near_deeper[side] = goes_deeper(key) || goes_deeper(neighbour_of(key, side));
        }
        if (settings_.normals) {
            draft.slopes = slopes_among(settings_.tiling, draft, lines);
        }
        return draft;
    }

    static std::uint32_t checksum_of_draft(const TileDraft& draft) {
        std::uint32_t sum = draft.child_mask;
        const auto add = [&sum](const auto& values) { sum = sum * 31 + checksum_of(values); };
        add(draft.posts.heights_m);
        add(draft.posts.kinds);
        add(draft.posts.depths);
        add(draft.is_near_deeper);
        add(draft.shares_relief);
        add(std::array{draft.relief_m.value_or(-1)});
        std::ranges::for_each(draft.slopes.value_or(BorderSlopes()), add);
        return sum;
    }

    /// Visits the tiles above the parts, and both of the tileset's roots in any case.
    void visit_top(const TopWork& work, const Visit& visit) const {
        for (std::int64_t x = 0; x < settings_.tiling.columns(0); ++x) {
            visit_under({0, x, 0}, work, visit);
        }
    }

    SubtreeTop visit_under(const TileKey& key, const TopWork& work, const Visit& visit) const {
        if (is_planned(key) && !is_above_parts(key)) {
            return work.top_of(key);
        }
        std::optional<SubtreeTop> last;
        Node node = gather(key, [&](const TileKey& child) {
            return is_planned(child) ? &last.emplace(visit_under(child, work, visit)) : nullptr;
        });
        if (node.has_tile) {
            visit(key, node);
        }
        return std::move(static_cast<SubtreeTop&>(node));
    }

    /// The base keeps its own depth, and its files whatever the error that is asked of new tiles.
    TileSettings settings_for_base(const std::optional<SourceTileset>& base) const {
        TileSettings own = settings_;
        own.deepest_level =
            base ? base->level + Retiling::level_shift(base->surface, own.tiling) : 0;
        own.max_error_m.reset();
        own.fill_m.reset();
        return own;
    }

    std::shared_ptr<const Workers> workers_;
    TileSettings base_settings_;
    std::unique_ptr<SourceTiles> base_;
    Mosaic mosaic_;
};

}  // namespace

std::unique_ptr<TileMaker> tile_mosaic(const std::vector<const MosaicSource*>& sources,
                                       const std::optional<SourceTileset>& base,
                                       TileSettings settings, const Context& context) {
    if (settings.codec->is_rgb) {
        assert(!base);
        return tile_as_rgb(sources, std::move(settings), context);
    }
    return std::make_unique<MosaicTiles>(sources, base, std::move(settings), context);
}

}  // namespace cesium_terrain
