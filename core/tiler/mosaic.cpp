#include "core/tiler/mosaic.hpp"

#include <utility>

#include "core/geo/triangle.hpp"
#include "core/tiler/checkpoint.hpp"
#include "core/tiler/feather.hpp"

namespace cesium_terrain {
namespace {

constexpr std::int16_t no_source = -1;

/// Some of a block's posts.
struct Patch {
    glm::ivec2 first;
    glm::ivec2 size;

    template <class T>
    GridView<T> in(Grid<T>& grid) const {
        return grid.view().part(first.x, first.y, size.x, size.y);
    }
};

/// The four sides, then the four corners. Neighbours sample the very same windows, and so get the
/// same bits.
std::array<Patch, 8> border_patches(int cells) {
    std::array<Patch, 8> patches{};
    for (const Border::Side side : Border::sides) {
        patches[side] = {Border::post(side, 0, cells), Border::is_vertical(side)
                                                           ? glm::ivec2(1, cells + 1)
                                                           : glm::ivec2(cells + 1, 1)};
        patches[4 + side] = {glm::ivec2(side % 2, side / 2) * cells, glm::ivec2(1)};
    }
    return patches;
}

bool has_any_gap(const PostGrid& heights_m) {
    int gaps = 0;
    for (const float height_m : heights_m) {
        gaps |= int(std::isnan(height_m));
    }
    return gaps != 0;
}

/// Marks where a source has data, in a window and `margin` posts around it. `own_m` is the window.
void mark_data(const MosaicSource& source, const SampleWindow& window, const PostGrid& own_m,
               int margin, Grid<std::uint8_t>& has_data) {
    const auto mark = [&](const PostGrid& heights_m, glm::ivec2 at) {
        for (int y = 0; y < heights_m.height(); ++y) {
            for (int x = 0; x < heights_m.width(); ++x) {
                has_data.at(at.x + x, at.y + y) |= int(!std::isnan(heights_m.at(x, y)));
            }
        }
    };
    mark(own_m, glm::ivec2(margin));
    const glm::ivec2 across(has_data.width(), margin);
    const glm::ivec2 down(margin, window.height);
    for (const auto& [at, size] :
         {Patch{{0, 0}, across}, Patch{{0, margin + window.height}, across},
          Patch{{0, margin}, down}, Patch{{margin + window.width, margin}, down}}) {
        if (margin > 0) {
            mark(source.heights_m(window.part(at.x - margin, at.y - margin, size.x, size.y)), at);
        }
    }
}

std::vector<const MosaicSource*> sources_around(const MosaicLayer& layer,
                                                const SampleWindow& window, int margin) {
    return layer.sources_near(window.origin, window.at(window.width - 1, window.height - 1),
                              margin + 2);
}

/// A block is made from up to nine of each layer beneath it. If those did not all fit, they would
/// be made again and again, in a time that is exponential in the number of layers.
std::size_t room_for_blocks(const std::vector<const MosaicSource*>& sources,
                            const Context& context) {
    constexpr std::size_t block_bytes = 2'200'000;
    std::set<int> depths;
    for (const MosaicSource* source : sources) {
        depths.insert(source->level);
    }
    const std::size_t beneath = 9 * (std::max<std::size_t>(depths.size(), 2) - 2);
    return std::max(context.memory_share(1.0 / 32),
                    (3 * std::size_t(context.workers().threads()) + beneath) * block_bytes);
}

}  // namespace

/// A layer's own heights in a window. They are NaN where it has none.
struct Mosaic::Blend {
    PostGrid heights_m;
    Grid<std::int16_t> sources;
    bool lies_on_bridge = false;
};

Mosaic::Mosaic(const std::vector<const MosaicSource*>& sources, const SourceTiles* base,
               const TileSettings& settings, const Context& context)
    : base_(base),
      settings_(settings),
      blocks_(room_for_blocks(sources, context), CacheBound::own) {
    std::map<int, std::vector<const MosaicSource*>> by_depth;
    for (const MosaicSource* source : sources) {
        by_depth[source->level].push_back(source);
    }
    for (const auto& [depth, own] : by_depth) {
        const MosaicLayer& layer =
            layers_.emplace_back(own, settings.tiling, !settings.fill_m, context.workers());
        if (!settings.fill_m) {
            const auto sample = [this, &layer](const TileKey& root) {
                return blend_block(layer, root).heights_m;
            };
            bridges_.try_emplace(depth, layer.roots(), settings.tiling.columns(layer.root_level()),
                                 sample, context);
        }
    }
}

const MosaicLayer* Mosaic::layer_at(int depth) const {
    const auto found = std::ranges::find(layers_, depth, &MosaicLayer::depth);
    return found != layers_.end() ? &*found : nullptr;
}

bool Mosaic::has_source_in(const TileKey& key, int least_depth) const {
    return std::ranges::any_of(layers_, [&](const MosaicLayer& layer) {
        return layer.depth() >= least_depth && layer.meets(key);
    });
}

std::uint32_t Mosaic::fingerprint() const {
    const MosaicLayer& layer = layers_.back();
    if (layer.roots().empty()) {
        return 0;
    }
    constexpr int step = 32;
    const TileKey& root = layer.roots()[layer.roots().size() / 2];
    const PostGrid all = heights_m(layer.depth(), {Vec2(root.x, root.y) * double(layer.cells()),
                                                   Vec2(1), layer.cells(), layer.cells()});
    PostGrid few(layer.cells() / step, layer.cells() / step);
    for (int y = 0; y < few.height(); ++y) {
        for (int x = 0; x < few.width(); ++x) {
            few.at(x, y) = all.at(x * step + step / 2, y * step + step / 2);
        }
    }
    return checksum_of(few);
}

SampleWindow Mosaic::window_in(const MosaicLayer& layer, const TileKey& root, glm::ivec2 first,
                               glm::ivec2 size) const {
    const double world = double(settings_.tiling.columns(layer.depth())) * tile_cells;
    const Vec2 origin = Vec2(root.x, root.y) * double(layer.cells()) + Vec2(first);
    return {{std::fmod(origin.x, world), origin.y}, Vec2(1), size.x, size.y};
}

Mosaic::Blend Mosaic::blend(const MosaicLayer& layer, const SampleWindow& window,
                            const std::vector<const MosaicSource*>& near) const {
    const int margin = settings_.feather_posts;
    const std::vector<const MosaicSource*> own = sources_around(layer, window, margin);
    const bool is_lowest = base_ == nullptr && &layer == &layers_.front();
    Blend found{{}, {window.width, window.height, no_source}};
    // The layer fades as a whole into what is beneath, so that sources that only touch still join.
    Grid<std::uint8_t> layer_has_data(is_lowest ? 0 : window.width + 2 * margin,
                                      window.height + 2 * margin);
    for (const MosaicSource* source : own) {
        PostGrid own_m = source->heights_m(window);
        const auto number = std::int16_t(std::ranges::find(near, source) - near.begin());
        Grid<std::uint8_t> has_data;
        if (!is_lowest || source != own.front()) {
            has_data = {window.width + 2 * margin, window.height + 2 * margin};
            mark_data(*source, window, own_m, margin, has_data);
            std::ranges::transform(layer_has_data, has_data, layer_has_data.begin(), std::bit_or());
        }
        if (source == own.front()) {
            found.heights_m = std::move(own_m);
            found.sources.view().fill(number);
            continue;
        }
        const Grid<float> weights = feather_weights(has_data, margin);
        for (std::size_t i = 0; i < weights.size(); ++i) {
            if (float& height_m = found.heights_m.data()[i]; weights.data()[i] > 0) {
                const float weight = std::isnan(height_m) ? 1 : weights.data()[i];
                height_m =
                    weight == 1 ? own_m.data()[i] : std::lerp(height_m, own_m.data()[i], weight);
                found.sources.data()[i] = weight == 1 ? number : no_source;
            }
        }
    }
    if (own.empty()) {
        found.heights_m = {window.width, window.height, no_value};
    }
    if (is_lowest || own.empty()) {
        return found;
    }
    if (base_ != nullptr) {
        // The base has the last word where its own data goes deeper than the layer.
        const SampleWindow wider =
            window.part(-margin, -margin, layer_has_data.width(), layer_has_data.height());
        std::optional<PostGrid> deeper_m;
        for (int i = 0; i < std::ssize(layer_has_data); ++i) {
            const glm::i64vec2 child(
                glm::floor(wider.at(i % wider.width, int(i / wider.width)) / (tile_cells / 2.0)));
            if (base_->retiling().contains({layer.depth() + 1, child.x, child.y})) {
                deeper_m = deeper_m ? std::move(deeper_m) : base_->measured_m(layer.depth(), wider);
                layer_has_data.data()[i] &= int(std::isnan(deeper_m->data()[i]));
            }
        }
    }
    if (std::ranges::find(layer_has_data, 0) == layer_has_data.end()) {
        return found;
    }
    const Grid<float> weights = feather_weights(layer_has_data, margin);
    const Posts under = beneath(layer.depth(), window);
    for (std::size_t i = 0; i < weights.size(); ++i) {
        const float weight = weights.data()[i];
        if (const float under_m = under.heights_m.data()[i]; weight < 1 && !std::isnan(under_m)) {
            float& height_m = found.heights_m.data()[i];
            height_m = weight == 0 ? no_value : std::lerp(under_m, height_m, weight);
            found.sources.data()[i] = no_source;
            found.lies_on_bridge =
                found.lies_on_bridge || under.kinds.data()[i] == PostKind::bridged;
        }
    }
    return found;
}

Mosaic::Blend Mosaic::blend_block(const MosaicLayer& layer, const TileKey& root) const {
    const SampleWindow whole = window_in(layer, root, {0, 0}, glm::ivec2(layer.cells() + 1));
    const auto near = sources_around(layer, whole, settings_.feather_posts);
    Blend found = blend(layer, whole, near);
    for (const Patch& patch : border_patches(layer.cells())) {
        const Blend line = blend(layer, window_in(layer, root, patch.first, patch.size), near);
        line.heights_m.view().copy_to(patch.in(found.heights_m));
        line.sources.view().copy_to(patch.in(found.sources));
    }
    return found;
}

/// On the border, the posts that are held depend on both sides of it.
void Mosaic::hold_edges_on(const MosaicLayer& layer, const TileKey& root, Posts& posts) const {
    for (const Patch& patch : border_patches(layer.cells())) {
        const GridView<PostKind> kinds = patch.in(posts.kinds);
        if (!has_any(kinds.read_only(), PostKind::outside) &&
            !has_any(kinds.read_only(), PostKind::held)) {
            continue;
        }
        const SampleWindow line = window_in(layer, root, patch.first, patch.size);
        Posts around = Posts::from(
            blend(layer, line.part(-1, -1, line.width + 2, line.height + 2), {}).heights_m);
        around.hold_edges();
        for (int y = 0; y < kinds.height; ++y) {
            for (int x = 0; x < kinds.width; ++x) {
                if (PostKind& kind = kinds.at(x, y); kind >= PostKind::held) {
                    const float held_m = around.heights_m.at(x + 1, y + 1);
                    patch.in(posts.heights_m).at(x, y) = held_m;
                    kind = std::isnan(held_m) ? PostKind::outside : PostKind::held;
                }
            }
        }
    }
}

Mosaic::Block Mosaic::make_block(const MosaicLayer& layer, const TileKey& root) const {
    const SampleWindow whole = window_in(layer, root, {0, 0}, glm::ivec2(layer.cells() + 1));
    Blend own = blend_block(layer, root);
    Block made{Posts::from(std::move(own.heights_m), layer.depth()), std::move(own.sources),
               sources_around(layer, whole, settings_.feather_posts)};
    Posts& posts = made.posts;
    made.has_own_data = has_any(std::as_const(posts.kinds).view(), PostKind::measured);
    made.has_voids = own.lies_on_bridge;
    if (has_any(std::as_const(posts.kinds).view(), PostKind::outside)) {
        const Posts under = beneath(layer.depth(), whole);
        if (has_any_gap(under.heights_m)) {
            if (!settings_.fill_m) {
                bridges_.at(layer.depth()).bridge(root, posts);
            }
            posts.hold_edges();
            hold_edges_on(layer, root, posts);
        }
        for (std::size_t i = 0; i < posts.kinds.size(); ++i) {
            if (PostKind& kind = posts.kinds.data()[i]; kind != PostKind::measured) {
                if (kind == PostKind::outside || !std::isnan(under.heights_m.data()[i])) {
                    posts.heights_m.data()[i] = under.heights_m.data()[i];
                    posts.depths.data()[i] = under.depths.data()[i];
                    kind = under.kinds.data()[i];
                }
                made.has_voids = made.has_voids || kind != PostKind::measured;
            }
        }
    }
    const Interval range_m = Interval().add(posts.heights_m.data(), posts.heights_m.size());
    made.relief_m = std::max(0.0F, range_m.high - range_m.low);
    return made;
}

std::shared_ptr<const Mosaic::Block> Mosaic::block(const MosaicLayer& layer,
                                                   const TileKey& root) const {
    return blocks_.get({layer.depth(), root.x, root.y},
                       [&] { return std::make_shared<Block>(make_block(layer, root)); });
}

/// Fills those posts of `level` that are NaN, and that lie in a cell with a post of the layer's
/// own.
void Mosaic::interpolate(const MosaicLayer& layer, int level, Vec2 first, Posts& posts) const {
    const double step = 1 / tiles_per_root(level - layer.depth());
    if (settings_.codec->is_rgb) {
        first += 0.5 - 0.5 / step;  // Pixel centres lie half a cell past their level's posts.
    }
    const double cells = layer.cells();
    const std::int64_t columns = settings_.tiling.columns(layer.root_level());
    const Vec2 last = first + Vec2(posts.kinds.width(), posts.kinds.height()) - 1.0;
    // A window that ends on a border does not need the block beyond it.
    const glm::i64vec2 first_root(glm::floor(first * step / cells));
    const glm::i64vec2 last_root =
        glm::max(glm::i64vec2(glm::ceil(last * step / cells)) - std::int64_t{1}, first_root);
    for (std::int64_t y = std::min(first_root.y, Tiling::rows(layer.root_level()) - 1);
         y <= last_root.y; ++y) {
        for (std::int64_t x = first_root.x; x <= last_root.x; ++x) {
            const auto root = layer.root_over({layer.root_level(), (x + columns) % columns, y});
            if (!root) {
                continue;
            }
            const std::shared_ptr<const Block> found = block(layer, *root);
            const Posts& own = found->posts;
            const Vec2 origin = first * step - Vec2(x, y) * cells;
            for (int row = 0; row < posts.kinds.height(); ++row) {
                for (int column = 0; column < posts.kinds.width(); ++column) {
                    const Vec2 place = origin + Vec2(column, row) * step;
                    if (!std::isnan(posts.heights_m.at(column, row)) ||
                        std::min(place.x, place.y) < 0 || std::max(place.x, place.y) > cells) {
                        continue;
                    }
                    const glm::ivec2 low(place);
                    const glm::ivec2 high = low + glm::ivec2(glm::greaterThan(place, Vec2(low)));
                    const auto corners = [&]<class T>(const Grid<T>& grid) {
                        return std::array{grid.at(low.x, low.y), grid.at(high.x, low.y),
                                          grid.at(low.x, high.y), grid.at(high.x, high.y)};
                    };
                    const auto h = corners(own.heights_m);
                    if (std::ranges::max(corners(own.depths)) == layer.depth() &&
                        !std::isnan(h[0] + h[1] + h[2] + h[3])) {
                        const glm::ivec2 nearest(place + 0.5);
                        posts.heights_m.at(column, row) =
                            triangle_height(Cell<float>{h[0], h[1], h[2], h[3]},
                                            float(place.x - low.x), float(high.y - place.y));
                        posts.kinds.at(column, row) = own.kinds.at(nearest.x, nearest.y);
                        posts.depths.at(column, row) = std::int8_t(layer.depth());
                    }
                }
            }
        }
    }
}

Posts Mosaic::beneath(int level, const SampleWindow& window) const {
    Posts posts = Posts::from({window.width, window.height, no_value});
    for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) {
        if (layer->depth() < level && has_any_gap(posts.heights_m)) {
            interpolate(*layer, level, window.origin, posts);
        }
    }
    const PostGrid base_m = base_ != nullptr && has_any_gap(posts.heights_m)
                                ? base_->measured_m(level, window)
                                : PostGrid();
    for (std::size_t i = 0; i < posts.kinds.size(); ++i) {
        if (PostKind& kind = posts.kinds.data()[i]; kind >= PostKind::held) {
            posts.heights_m.data()[i] = base_m.size() > 0 ? base_m.data()[i] : no_value;
            posts.depths.data()[i] = Posts::no_depth;
            kind = std::isnan(posts.heights_m.data()[i]) ? PostKind::outside : PostKind::measured;
        }
    }
    return posts;
}

void Mosaic::fill(const TileKey& key, Posts& posts) const {
    const auto fill_from = [&posts](const Posts& other) {
        for (std::size_t i = 0; i < posts.kinds.size(); ++i) {
            if (std::isnan(posts.heights_m.data()[i])) {
                posts.heights_m.data()[i] = other.heights_m.data()[i];
                posts.kinds.data()[i] = other.kinds.data()[i];
                posts.depths.data()[i] = other.depths.data()[i];
            }
        }
    };
    const Vec2 first = Vec2(key.x, key.y) * double(tile_cells);
    for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) {
        const auto root = layer->depth() <= key.level ? layer->root_over(key) : std::nullopt;
        if (root && layer->depth() == key.level && has_any_gap(posts.heights_m)) {
            Posts own =
                block(*layer, *root)
                    ->posts.tile_at(first - Vec2(root->x, root->y) * double(layer->cells()));
            has_any_height(std::as_const(posts.heights_m).view()) ? fill_from(own)
                                                                  : std::swap(posts, own);
        } else if (root && has_any_gap(posts.heights_m)) {
            interpolate(*layer, key.level, first, posts);
        }
    }
    if (base_ != nullptr && has_any_gap(posts.heights_m)) {
        fill_from(base_->posts(key.level, first, tile_posts));
    }
}

PostGrid Mosaic::heights_m(int level, const SampleWindow& window) const {
    const MosaicLayer* layer = layer_at(level);
    PostGrid own_m = layer != nullptr ? blend(*layer, window, {}).heights_m
                                      : PostGrid(window.width, window.height, no_value);
    if (has_any_gap(own_m)) {
        std::ranges::transform(
            own_m, beneath(level, window).heights_m, own_m.begin(),
            [](float own, float under) { return std::isnan(own) ? under : own; });
    }
    return own_m;
}

}  // namespace cesium_terrain
