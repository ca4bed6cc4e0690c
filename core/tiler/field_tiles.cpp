// A height field as a pyramid of tiles: sampled on the deepest level's posts, subtree by subtree.

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/terrain/source_window.hpp"
#include "core/tiler/checkpoint.hpp"
#include "core/tiler/tile_maker.hpp"
#include "core/tiler/voids.hpp"

namespace cesium_terrain {
namespace {

class FieldTiles final : public TileMaker {
public:
    FieldTiles(std::unique_ptr<const HeightField> field, const LonLatBox& bounds,
               TileSettings settings, const Context& context)
        : field_(std::move(field)) {
        settings_ = std::move(settings);
        bounds_ = bounds;
        parts_ = find_roots();
        if (!settings_.fill_m) {
            const std::int64_t columns = settings_.tiling.columns(subtree_level(level()));
            const std::vector<TileKey> gaps = gaps_among(parts_, columns);
            parts_.insert(parts_.end(), gaps.begin(), gaps.end());
            bridge_.emplace(
                parts_, columns, [this](const TileKey& root) { return sample(root); }, context);
        }
        std::ranges::sort(parts_, {}, [](const TileKey& key) { return std::pair(key.y, key.x); });
    }

    /// Only a few posts count, so that a write can be resumed after a bad pixel has been mended.
    std::uint32_t fingerprint() const override {
        if (parts_.empty()) {
            return 0;
        }
        constexpr int step = 32;
        const PostGrid all = sample(parts_[parts_.size() / 2]);
        PostGrid few(cells() / step, cells() / step);
        for (int y = 0; y < few.height(); ++y) {
            for (int x = 0; x < few.width(); ++x) {
                few.at(x, y) = all.at(x * step + step / 2, y * step + step / 2);
            }
        }
        return checksum_of(few);
    }

    Summary make_part(const TileKey& root, const EmitTile& emit) const override {
        SubtreeSource source{
            .posts = posts_under(root),
            .reaches_into = [this](const TileKey& key) { return reaches_into(key); }};
        const std::uint32_t checksum = checksum_under(root, source.posts);
        if (settings_.normals && has_any_height(std::as_const(source.posts.heights_m).view())) {
            for (const Border::Side side : Border::sides) {
                const int reach = cells() / tile_cells;
                source.strips[side] = sample_around(
                    root, border_line(side),
                    Border::is_vertical(side) ? glm::ivec2(reach, 0) : glm::ivec2(0, reach));
            }
        }
        return {checksum, build_subtree(settings_, root, std::move(source), emit)};
    }

    std::uint32_t source_checksum(const TileKey& root) const override {
        return checksum_under(root, posts_under(root));
    }

    void make_top(const std::function<SubtreeTop(const TileKey&)>& top_of,
                  const EmitTile& emit) const override {
        build_top(settings_, parts_, top_of, emit);
    }

private:
    /// Some of a subtree's posts.
    struct Window {
        glm::ivec2 first;
        glm::ivec2 size;

        template <class T>
        GridView<T> in(Grid<T>& grid) const {
            return grid.view().part(first.x, first.y, size.x, size.y);
        }
    };

    int level() const { return settings_.deepest_level; }

    /// How many cells of the deepest level lie along a side of a subtree.
    int cells() const { return tile_cells << (level() - subtree_level(level())); }

    Window border_line(Border::Side side) const {
        return {Border::post(side, 0, cells()), Border::is_vertical(side)
                                                    ? glm::ivec2(1, cells() + 1)
                                                    : glm::ivec2(cells() + 1, 1)};
    }

    /// The four sides, then the four corners. Neighbours sample the very same windows, and so get
    /// the same bits.
    std::vector<Window> border_windows() const {
        std::vector<Window> windows(8);
        for (const Border::Side side : Border::sides) {
            windows[side] = border_line(side);
            windows[4 + side] = {glm::ivec2(side % 2, side / 2) * cells(), glm::ivec2(1)};
        }
        return windows;
    }

    std::uint32_t checksum_under(const TileKey& root, const Posts& posts) const {
        return checksum_of(posts.heights_m) ^
               (settings_.water_mask ? crc32(settings_.water_mask(root)) : 0);
    }

    bool may_touch(const TileKey& key) const {
        // With a margin, since a subtree that has heights only on its border counts for its parent.
        const Tiling& tiling = settings_.tiling;
        const double tiles = tiles_per_root(key.level);
        const double margin = 2 / (tiles_per_root(level()) * tile_cells);
        const Position north_west =
            tiling.extent_of({bounds_.west_deg, bounds_.south_deg, 180, bounds_.north_deg})
                .north_west;
        const Position south_east =
            tiling.extent_of({-180, bounds_.south_deg, bounds_.east_deg, bounds_.north_deg})
                .south_east;
        const auto world = double(tiling.columns(0));
        const double east_end = south_east.east + (bounds_.west_deg > bounds_.east_deg ? world : 0);
        const auto meets = [&](double shift) {
            return double(key.x) / tiles + shift <= east_end + margin &&
                   double(key.x + 1) / tiles + shift >= north_west.east - margin;
        };
        if (double(key.y) / tiles > south_east.south + margin ||
            double(key.y + 1) / tiles < north_west.south - margin ||
            !(meets(-world) || meets(0) || meets(world))) {
            return false;
        }
        // A tile that spans much of the globe may fold over in the field's projection.
        constexpr int first_small_level = 5;
        const double side = tiles_per_root(level() - key.level) * tile_cells;
        return key.level < first_small_level ||
               field_->post_spacing_in({Vec2(key.x, key.y) * side, Vec2(side / 8), 9, 9});
    }

    /// The subtrees that the field may touch.
    std::vector<TileKey> find_roots() const {
        std::vector<TileKey> keys = {{0, 0, 0}, {0, 1, 0}};
        keys.resize(settings_.tiling.columns(0));
        for (int left = subtree_level(level()) - 1; left >= 0; --left) {
            std::vector<TileKey> children;
            for (const TileKey& key : keys) {
                for (int bit = 0; bit < 4; ++bit) {
                    if (may_touch(key.child(bit))) {
                        children.push_back(key.child(bit));
                    }
                }
            }
            keys = std::move(children);
            // Growth is fourfold once the tiles are smaller than the data.
            check_part_count(double(keys.size()) * (keys.size() > 4096 ? std::pow(3.9, left) : 1));
        }
        return keys;
    }

    /// The field's own heights, with `first` in the posts of the deepest level.
    void resample(Vec2 first, GridView<float> heights_m) const {
        const SampleWindow window{first, Vec2(1), heights_m.width, heights_m.height};
        const SourceWindow source_window = field_->source_window(window);
        resample_heights(source_window, heights_m);
        if (!source_window.is_thinned) {
            return;
        }
        const Grid<Vec2> places = window.places();
        const auto exact_m = field_->heights_at({places.begin(), places.end()}, Workers(1));
        for (int y = 0; y < window.height; ++y) {
            // On the raster's very edge, only the source window has a height.
            std::transform(
                heights_m.row(y), heights_m.row(y) + window.width,
                &exact_m[std::size_t(y) * window.width], heights_m.row(y),
                [](float rough, float exact) { return std::isnan(exact) ? rough : exact; });
        }
    }

    /// Heights above the ellipsoid in the window, and `margin` posts around it.
    PostGrid sample_around(const TileKey& root, const Window& window, glm::ivec2 margin) const {
        const double world = double(settings_.tiling.columns(level())) * tile_cells;
        Vec2 first = Vec2(root.x, root.y) * double(cells()) + Vec2(window.first);
        first = Vec2(std::fmod(first.x, world), first.y) - Vec2(margin);
        const glm::ivec2 size = window.size + 2 * margin;
        auto heights_m = PostGrid::unfilled(size.x, size.y);
        resample(first, heights_m.view());
        if (settings_.to_ellipsoid) {
            settings_.to_ellipsoid(level(), first, heights_m.view());
        }
        return heights_m;
    }

    /// The posts under a root. Those on its border have the same bits as its neighbours'.
    PostGrid sample(const TileKey& root) const {
        PostGrid heights_m = sample_around(root, {glm::ivec2(0), glm::ivec2(cells() + 1)}, {0, 0});
        for (const Window& window : border_windows()) {
            sample_around(root, window, {0, 0}).view().copy_to(window.in(heights_m));
        }
        return heights_m;
    }

    Posts posts_under(const TileKey& root) const {
        Posts posts = Posts::from(sample(root));
        if (bridge_) {
            bridge_->bridge(root, posts);
        }
        posts.hold_edges();
        for (const Window& window : border_windows()) {
            hold_edges_on(root, window, posts);
        }
        return posts;
    }

    /// On the border, the posts that are held depend on both sides of it.
    void hold_edges_on(const TileKey& root, const Window& window, Posts& posts) const {
        const GridView<PostKind> kinds = window.in(posts.kinds);
        if (!has_any(kinds.read_only(), PostKind::outside) &&
            !has_any(kinds.read_only(), PostKind::held)) {
            return;
        }
        Posts around = Posts::from(sample_around(root, window, {1, 1}));
        around.hold_edges();
        for (int y = 0; y < kinds.height; ++y) {
            for (int x = 0; x < kinds.width; ++x) {
                if (PostKind& kind = kinds.at(x, y); kind >= PostKind::held) {
                    const float held_m = around.heights_m.at(x + 1, y + 1);
                    window.in(posts.heights_m).at(x, y) = held_m;
                    kind = std::isnan(held_m) ? PostKind::outside : PostKind::held;
                }
            }
        }
    }

    /// A pixel's centre can lie in the tile only if the field reaches over half a cell into it.
    bool reaches_into(const TileKey& key) const {
        constexpr double half_cell = 0.51;
        const Vec2 corner = Vec2(key.x, key.y) * double(tile_cells);
        return std::ranges::any_of(std::array{half_cell, 2 - half_cell}, [&](double inset) {
            auto heights_m = PostGrid::unfilled(tile_cells - 1, tile_cells - 1);
            resample(corner + inset, heights_m.view());
            return has_any_height(std::as_const(heights_m).view());
        });
    }

    std::unique_ptr<const HeightField> field_;
    std::optional<VoidBridge> bridge_;
};

}  // namespace

std::unique_ptr<TileMaker> tile_field(std::unique_ptr<const HeightField> field,
                                      const LonLatBox& bounds, TileSettings settings,
                                      const Context& context) {
    return std::make_unique<FieldTiles>(std::move(field), bounds, std::move(settings), context);
}

}  // namespace cesium_terrain
