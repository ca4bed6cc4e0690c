#include "core/tiler/steady_offsets.hpp"

namespace cesium_terrain {
namespace {

/// The base, as far as it has to be a source to be compared with one.
class BaseHeights final : public MosaicSource {
public:
    BaseHeights(const SourceTileset& base, const Tiling& tiling)
        : settings_{.tiling = tiling,
                    .deepest_level = base.level + Retiling::level_shift(base.surface, tiling)},
          tiles_(base, settings_) {
        level = settings_.deepest_level;
        sheets = {{tiles_.bounds()}};
    }

    bool may_have_data(const SampleWindow& /*area*/) const override { return true; }
    std::vector<SourcePixel> pixels_on(const TileKey& /*key*/) const override { return {}; }

    /// The window's step is a power of two.
    PostGrid heights_m(const SampleWindow& window) const override {
        return tiles_.measured_m(
            level - std::ilogb(window.step.x),
            {window.origin / window.step, Vec2(1), window.width, window.height});
    }

private:
    TileSettings settings_;
    SourceTiles tiles_;
};

/// The largest rectangle that the lower source shares with one of a few of the upper's sheets.
Box overlap_of(const MosaicSource& upper, const MosaicSource& lower, const Tiling& tiling) {
    constexpr std::size_t most_sheets = 8;
    Box largest{Vec3(0), Vec3(0)};
    for (std::size_t i = 0; i < upper.sheets.size(); i += upper.sheets.size() / most_sheets + 1) {
        const Extent own = tiling.extent_across(upper.sheets[i].bounds);
        for (const MosaicSource::Sheet& sheet : lower.sheets) {
            const Extent other = tiling.extent_across(sheet.bounds);
            const Box both{{std::max(own.north_west.east, other.north_west.east),
                            std::max(own.north_west.south, other.north_west.south), 0},
                           {std::min(own.south_east.east, other.south_east.east),
                            std::min(own.south_east.south, other.south_east.south), 0}};
            if (std::min(both.size().x, both.size().y) >
                std::min(largest.size().x, largest.size().y)) {
                largest = both;
            }
        }
    }
    return largest;
}

/// The differences on some of the lower source's posts, in the middle of a rectangle. They are
/// sorted.
std::vector<float> differences_m(const MosaicSource& upper, const MosaicSource& lower,
                                 const Box& area) {
    const double posts_per_root = tiles_per_root(lower.level) * tile_cells;
    const glm::ivec2 size = glm::min(Vec2(area.size()) * posts_per_root, 32.0);
    const double ratio = tiles_per_root(upper.level - lower.level);
    std::vector<float> found;
    if (std::min(size.x, size.y) < 4 || ratio > 128) {
        return found;
    }
    const Vec2 first = Vec2(area.centre()) * posts_per_root - Vec2(size - 1) / 2.0;
    std::ranges::transform(upper.heights_m({first * ratio, Vec2(ratio), size.x, size.y}),
                           lower.heights_m({first, Vec2(1), size.x, size.y}),
                           std::back_inserter(found), std::minus());
    std::erase_if(found, [](float difference_m) { return std::isnan(difference_m); });
    std::ranges::sort(found);
    return found;
}

}  // namespace

std::vector<SteadyOffset> find_steady_offsets(std::vector<const MosaicSource*> sources,
                                              const std::optional<SourceTileset>& base,
                                              const Tiling& tiling) {
    constexpr std::size_t most_sources = 16;
    constexpr std::size_t fewest_posts = 30;
    const auto base_heights = base ? std::make_unique<BaseHeights>(*base, tiling) : nullptr;
    if (base_heights) {
        sources.insert(
            std::ranges::lower_bound(sources, base_heights->level, {}, &MosaicSource::level),
            base_heights.get());
    }
    const auto unless_base = [&](std::size_t i) {
        return sources[i] != base_heights.get() ? sources[i] : nullptr;
    };
    std::vector<SteadyOffset> found;
    for (std::size_t upper = 1; upper < sources.size();
         upper += sources.size() / most_sources + 1) {
        for (std::size_t lower = upper; lower-- > 0;) {
            const std::vector<float> sorted_m =
                differences_m(*sources[upper], *sources[lower],
                              overlap_of(*sources[upper], *sources[lower], tiling));
            if (const std::size_t count = sorted_m.size(); count >= fewest_posts) {
                // Forests and towns lift a surface model too, but by unsteady amounts.
                const double spread_m = sorted_m[3 * count / 4] - sorted_m[count / 4];
                if (std::abs(sorted_m[count / 2]) > std::max(1.0, 1.5 * spread_m)) {
                    found.push_back({unless_base(upper), unless_base(lower), sorted_m[count / 2]});
                }
                break;
            }
        }
    }
    return found;
}

}  // namespace cesium_terrain
