#include "core/tiler/steady_offsets.hpp"

namespace cesium_terrain {
namespace {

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

std::vector<SteadyOffset> find_steady_offsets(const std::vector<const MosaicSource*>& sources,
                                              const Tiling& tiling) {
    constexpr std::size_t most_sources = 16;
    constexpr std::size_t fewest_posts = 30;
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
                    found.push_back({upper, lower, sorted_m[count / 2]});
                }
                break;
            }
        }
    }
    return found;
}

}  // namespace cesium_terrain
