#include "core/terrain/sample_points.hpp"

#include <numeric>

#include "core/base/large_vector.hpp"
#include "core/geo/geometry.hpp"

namespace cesium_terrain {
namespace {

/// Bounds the memory for sorting, whatever the number of points.
constexpr std::size_t batch_size = std::size_t{1} << 23;
constexpr std::size_t points_per_task = 16384;

/// Points are gathered by tile, so that each tile is decoded once even when they do not all fit in
/// the cache. A bucket is a tile's column and row modulo 256: neighbours never share one, and far
/// outliers cost nothing.
using Bucket = std::uint16_t;
constexpr std::size_t bucket_count = 1 << 16;

constexpr std::pair off_map(TouchedTiles{-1, -1}, TouchedTiles{-1, -1});

class Batch {
public:
    Batch(const Surface& surface, int level, std::span<const double> lon_deg,
          std::span<const double> lat_deg, std::span<double> heights_m)
        : surface_(surface),
          level_(level),
          lon_deg_(lon_deg),
          lat_deg_(lat_deg),
          heights_m_(heights_m) {}

    /// Points are moved into their buckets, and heights back out of them. Both passes run through
    /// each bucket in order, which misses the cache far less than looking points up would.
    void sample() const {
        LargeVector<Position> sorted(heights_m_.size());
        if (sorted.size() < 64) {
            for (std::size_t i = 0; i < sorted.size(); ++i) {
                sorted[i] = position_of(i);
            }
            return sample_together(sorted, heights_m_.data());
        }
        LargeVector<std::uint32_t> places(sorted.size());
        const std::vector<std::uint32_t> ends = sort_into_buckets(sorted, places);
        surface_.workers().for_each(ends.size(), [&](std::size_t i) {
            const std::uint32_t begin = i == 0 ? 0 : ends[i - 1];
            const std::span own = std::span(sorted).subspan(begin, ends[i] - begin);
            LargeVector<double> found_m(own.size());
            sample_together(own, found_m.data());
            for (std::size_t j = 0; j < own.size(); ++j) {
                own[j].east = found_m[j];
            }
        });
        surface_.workers().for_each_run(heights_m_, [&](std::span<double> run) {
            const std::uint32_t* place = &places[run.data() - heights_m_.data()];
            std::ranges::generate(run, [&] { return sorted[*place++].east; });
        });
    }

private:
    Position position_of(std::size_t index) const {
        return {surface_.tiling().east_of(lon_deg_[index]),
                surface_.tiling().south_of(lat_deg_[index])};
    }

    Bucket bucket_of(std::size_t index, double tiles) const {
        const Position p = position_of(index);
        return surface_.is_on_map(p) ? Bucket(std::uint8_t(std::int64_t(p.south * tiles)) << 8 |
                                              std::uint8_t(std::int64_t(p.east * tiles)))
                                     : 0;
    }

    /// A counting sort, in which each thread counts and moves a share of the points. Returns where
    /// each task ends in `sorted`.
    std::vector<std::uint32_t> sort_into_buckets(std::span<Position> sorted,
                                                 std::span<std::uint32_t> places) const {
        const std::size_t shares =
            std::min<std::size_t>(surface_.workers().threads(), sorted.size() / bucket_count + 1);
        const auto begin_of = [&](std::size_t share) {
            return std::uint32_t(sorted.size() * share / shares);
        };
        std::vector<std::vector<std::uint32_t>> next(shares);
        surface_.workers().for_each(shares, [&](std::size_t share) {
            const double tiles = tiles_per_root(level_);
            next[share].resize(bucket_count);
            for (std::uint32_t i = begin_of(share), end = begin_of(share + 1); i < end; ++i) {
                places[i] = bucket_of(i, tiles);
                ++next[share][places[i]];
            }
        });
        std::vector<std::uint32_t> ends;
        std::uint32_t end = 0;
        for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
            std::uint32_t cut = end;
            for (std::vector<std::uint32_t>& own : next) {
                end += std::exchange(own[bucket], end);
            }
            while (cut < end) {
                cut = std::min<std::uint32_t>(end, cut + points_per_task);
                ends.push_back(cut);
            }
        }
        surface_.workers().for_each(shares, [&](std::size_t share) {
            for (std::uint32_t i = begin_of(share), last = begin_of(share + 1); i < last; ++i) {
                places[i] = next[share][places[i]]++;
                sorted[places[i]] = position_of(i);
            }
        });
        return ends;
    }

    /// The positions that touch no other tile, which are far quicker to test for.
    Box well_inside(std::int64_t column, std::int64_t row) const {
        const double tiles = tiles_per_root(level_);
        return {Vec3(Vec2(column, row) / tiles + 2 * position_tolerance, 0),
                Vec3(Vec2(column + 1, row + 1) / tiles - 2 * position_tolerance, 0)};
    }

    void sample_together(std::span<const Position> positions, double* found_m) const {
        const Tiling& tiling = surface_.tiling();
        const auto touched = [&](Position p) {
            return surface_.is_on_map(p)
                       ? std::pair(TouchedTiles::at(p.east, level_, tiling.columns(level_)),
                                   TouchedTiles::at(p.south, level_, Tiling::rows(level_)))
                       : off_map;
        };
        for (std::size_t begin = 0, end = 0; begin < positions.size(); begin = end) {
            const std::pair<TouchedTiles, TouchedTiles> own = touched(positions[begin]);
            const Box inside = well_inside(own.first.own, own.second.own);
            const bool is_plain =
                own != off_map && !own.first.on_border() && !own.second.on_border();
            const auto is_alike = [&](Position p) {
                return (is_plain && p.east > inside.low.x && p.east < inside.high.x &&
                        p.south > inside.low.y && p.south < inside.high.y) ||
                       touched(p) == own;
            };
            for (++end; end < positions.size() && is_alike(positions[end]);) {
                ++end;
            }
            surface_.heights_m(own == off_map
                                   ? PlacedTile()
                                   : surface_.deepest_touched(own.first, own.second, level_),
                               positions.subspan(begin, end - begin), &found_m[begin]);
        }
    }

    const Surface& surface_;
    int level_;
    std::span<const double> lon_deg_;
    std::span<const double> lat_deg_;
    std::span<double> heights_m_;
};

}  // namespace

void sample_points(const Surface& surface, int level, std::span<const double> lon_deg,
                   std::span<const double> lat_deg, std::span<double> heights_m) {
    assert(lon_deg.size() == heights_m.size() && lat_deg.size() == heights_m.size());
    for (std::size_t first = 0; first < heights_m.size(); first += batch_size) {
        const std::size_t count = std::min(batch_size, heights_m.size() - first);
        Batch(surface, level, lon_deg.subspan(first, count), lat_deg.subspan(first, count),
              heights_m.subspan(first, count))
            .sample();
    }
}

}  // namespace cesium_terrain
