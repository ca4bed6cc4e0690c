// A mosaic as a pyramid of RGB tiles. A tile's pixels are the mosaic's posts of a deeper level,
// which its sources sample half a cell further east and south.

#include "core/tiler/checkpoint.hpp"
#include "core/tiler/mosaic.hpp"
#include "core/tiler/tile_maker.hpp"

namespace cesium_terrain {
namespace {

/// A part has its root and so many levels under it, which are 21 tiles.
constexpr int rgb_part_depth = 2;

/// Each pixel is the mean of those four that have a height, and has the best of their kinds and
/// the greatest of their depths.
Posts averaged(const Posts& pixels) {
    Posts half = Posts::outside(pixels.kinds.width() / 2);
    for (int y = 0, side = half.kinds.width(); y < side; ++y) {
        const auto reduce = [&]<class T>(const Grid<T>& from, Grid<T>& to, auto of_four) {
            const T* const upper = from.row(2 * y);
            const T* const lower = from.row(2 * y + 1);
            T* const out = to.row(y);
            for (int x = 0; x < side; ++x) {
                out[x] = of_four(
                    std::array{upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]});
            }
        };
        reduce(pixels.heights_m, half.heights_m, [](const std::array<float, 4>& four) {
            float sum_m = 0;
            float count = 0;
            for (const float height_m : four) {
                sum_m += std::isnan(height_m) ? 0 : height_m;
                count += std::isnan(height_m) ? 0.0F : 1.0F;
            }
            return sum_m / count;
        });
        reduce(pixels.kinds, half.kinds,
               [](const auto& k) { return std::min(std::min(k[0], k[1]), std::min(k[2], k[3])); });
        reduce(pixels.depths, half.depths,
               [](const auto& d) { return std::max(std::max(d[0], d[1]), std::max(d[2], d[3])); });
    }
    return half;
}

class RgbTiles final : public TileMaker {
public:
    RgbTiles(const std::vector<const MosaicSource*>& sources, TileSettings settings,
             const Context& context)
        : TileMaker(std::move(settings)),
          workers_(context.threads),
          mosaic_(sources, nullptr, settings_, context) {
        bounds_ = box_around(sources);
        find_parts({});
        sort_parts();
    }

    std::uint32_t fingerprint() const override { return mosaic_.fingerprint(); }

    Summary make_part(const TileKey& root, const EmitTile& emit) const override {
        Made made = make(root, bool(emit));
        for (EncodedTile& tile : made.tiles) {
            emit(std::move(tile));
        }
        return std::move(static_cast<Summary&>(made));
    }

    std::uint32_t source_checksum(const TileKey& root) const override {
        return make_part(root, {}).source_checksum;
    }

    std::uint32_t stamp_of(const TileKey& root) const override {
        std::string text;
        for (const MosaicLayer& layer : mosaic_.layers()) {
            // Past the feathering, a pixel reaches one cell into each layer beneath.
            for (const std::uint32_t stamp : layer.stamps_near(root, settings_.feather_posts + 8)) {
                text += ' ' + std::to_string(stamp);
            }
            text += layer.meets(root) ? concat(" on ", layer.depth()) : "";
        }
        return std::max(1U, checksum_of(text));
    }

    void make_top(const TopWork& work) const override {
        std::vector<TileDraft> drafts;
        make_above_parts({}, work, drafts);
        emit_all(drafts, work);
    }

private:
    /// A subtree's summary, whose top has its root's pixels averaged to half the side.
    struct Made : Summary {
        std::vector<EncodedTile> tiles;
    };

    /// Whether a source goes so many levels further down in the tile.
    bool reaches(const TileKey& key, int levels) const {
        return mosaic_.has_source_in(key, key.level + levels + settings_.extra_levels());
    }

    void find_parts(const TileKey& key) {
        if (reaches(key, rgb_part_depth + 1)) {
            for (int bit = 0; bit < 4; ++bit) {
                find_parts(key.child(bit));
            }
        } else if (reaches(key, 0)) {
            parts_.push_back(key);
        }
    }

    /// A tile has its children's pixels, averaged, where those are from a deeper source. Its other
    /// pixels are the mosaic's on its own level.
    SubtreeTop gather(const TileKey& key, const std::array<SubtreeTop, 4>& children) const {
        const int extra = settings_.extra_levels();
        const int depth = key.level + extra;
        const int half = settings_.rgb.side / 2;
        SubtreeTop own{Posts::outside(2 * half), key.level == 0};
        Posts& pixels = own.posts;
        for (int bit = 0; bit < 4; ++bit) {
            if (const TileKey child = key.child(bit); children[bit].has_tile) {
                children[bit].posts.copy_to({0, 0}, half, pixels,
                                            glm::ivec2(child.x % 2, child.y % 2) * half);
                own.has_tile = true;
            }
        }
        for (int i = 0; i < 1 << 2 * extra && mosaic_.layers().front().depth() <= depth; ++i) {
            const glm::ivec2 block(i % (1 << extra), i >> extra);
            const glm::ivec2 first = block * tile_cells;
            Posts posts = Posts::outside(tile_posts);
            mosaic_.fill({depth, (key.x << extra) + block.x, (key.y << extra) + block.y}, posts);
            for (int y = 0; y < tile_cells; ++y) {
                for (int x = 0; x < tile_cells; ++x) {
                    if (std::int8_t& own_depth = pixels.depths.at(first.x + x, first.y + y);
                        own_depth <= depth) {
                        pixels.heights_m.at(first.x + x, first.y + y) = posts.heights_m.at(x, y);
                        pixels.kinds.at(first.x + x, first.y + y) = posts.kinds.at(x, y);
                        own_depth = posts.depths.at(x, y);
                        own.has_tile = own.has_tile || (own_depth == depth &&
                                                        posts.kinds.at(x, y) < PostKind::held);
                    }
                }
            }
        }
        return own;
    }

    Made make(const TileKey& key, bool encodes) const {
        Made made;
        std::array<SubtreeTop, 4> children;
        if (reaches(key, 1)) {
            std::array<Made, 4> below;
            workers_->for_each_in_turn(below.size(), [&](std::size_t bit) {
                if (const TileKey child = key.child(int(bit)); reaches(child, 0)) {
                    below[bit] = make(child, encodes);
                }
            });
            for (std::size_t bit = 0; bit < below.size(); ++bit) {
                children[bit] = std::move(below[bit].top);
                made.source_checksum = made.source_checksum * 31 + below[bit].source_checksum;
                made.has_voids = made.has_voids || below[bit].has_voids;
                std::ranges::move(below[bit].tiles, std::back_inserter(made.tiles));
            }
        }
        SubtreeTop own = gather(key, children);
        const auto kinds = std::as_const(own.posts.kinds).view();
        made.source_checksum = made.source_checksum * 31 + checksum_of(own.posts.heights_m);
        made.has_voids = made.has_voids || has_any(kinds, PostKind::bridged) ||
                         has_any(kinds, PostKind::outside);
        if (own.has_tile) {
            made.top = {averaged(own.posts), true};
            if (encodes) {
                made.tiles.push_back(encode_tile(settings_, {key, std::move(own.posts)}));
            }
        }
        return made;
    }

    void emit_all(std::vector<TileDraft>& drafts, const TopWork& work) const {
        std::vector<EncodedTile> tiles(drafts.size());
        workers_->for_each_in_turn(
            drafts.size(), [&](std::size_t i) { tiles[i] = encode_tile(settings_, drafts[i]); });
        for (EncodedTile& tile : tiles) {
            work.emit(std::move(tile));
        }
        drafts.clear();
    }

    SubtreeTop make_above_parts(const TileKey& key, const TopWork& work,
                                std::vector<TileDraft>& drafts) const {
        if (!reaches(key, rgb_part_depth + 1)) {
            return reaches(key, 0) ? work.top_of(key) : SubtreeTop();
        }
        std::array<SubtreeTop, 4> children;
        for (int bit = 0; bit < 4; ++bit) {
            children[bit] = make_above_parts(key.child(bit), work, drafts);
        }
        SubtreeTop own = gather(key, children);
        SubtreeTop top{averaged(own.posts), own.has_tile};
        if (own.has_tile && !work.is_unchanged(key, checksum_of(own.posts.heights_m))) {
            drafts.push_back({key, std::move(own.posts)});
        }
        if (std::ssize(drafts) >= 2 * workers_->threads()) {
            emit_all(drafts, work);
        }
        return top;
    }

    std::shared_ptr<const Workers> workers_;
    Mosaic mosaic_;
};

}  // namespace

std::unique_ptr<TileMaker> tile_as_rgb(const std::vector<const MosaicSource*>& sources,
                                       TileSettings settings, const Context& context) {
    return std::make_unique<RgbTiles>(sources, std::move(settings), context);
}

}  // namespace cesium_terrain
