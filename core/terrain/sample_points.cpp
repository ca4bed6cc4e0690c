#include "core/terrain/sample_points.hpp"

#include <numeric>

namespace cesium_terrain {
namespace {

/// Bounds the memory for sorting, whatever the number of points.
constexpr std::size_t batch_size = std::size_t{1} << 23;
constexpr std::size_t points_per_task = 4096;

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

    void sample() const {
        std::vector<std::uint32_t> order(heights_m_.size());
        std::vector<std::uint32_t> ends;
        if (order.size() < 64) {
            std::iota(order.begin(), order.end(), 0);
            ends = {std::uint32_t(order.size())};
        } else {
            ends = sort_into_buckets(order);
        }
        surface_.workers().for_each(ends.size(), [&](std::size_t i) {
            const std::uint32_t begin = i == 0 ? 0 : ends[i - 1];
            sample_together(std::span(order).subspan(begin, ends[i] - begin));
        });
    }

private:
    Position position_of(std::size_t index) const {
        return {surface_.tiling().east_of(lon_deg_[index]),
                surface_.tiling().south_of(lat_deg_[index])};
    }

    /// A counting sort. Returns where each task ends in `order`.
    std::vector<std::uint32_t> sort_into_buckets(std::vector<std::uint32_t>& order) const {
        std::vector<Bucket> buckets(order.size());
        const std::size_t tasks = (order.size() + points_per_task - 1) / points_per_task;
        surface_.workers().for_each(tasks, [&](std::size_t task) {
            const double tiles = tiles_per_root(level_);
            const std::size_t end = std::min(order.size(), (task + 1) * points_per_task);
            for (std::size_t i = task * points_per_task; i < end; ++i) {
                if (const Position p = position_of(i); surface_.is_on_map(p)) {
                    buckets[i] = Bucket(std::uint8_t(std::int64_t(p.south * tiles)) << 8 |
                                        std::uint8_t(std::int64_t(p.east * tiles)));
                }
            }
        });
        std::vector<std::uint32_t> next(bucket_count);
        for (const Bucket bucket : buckets) {
            ++next[bucket];
        }
        std::vector<std::uint32_t> ends;
        std::uint32_t end = 0;
        for (std::uint32_t& slot : next) {
            const std::uint32_t begin = end;
            end += std::exchange(slot, begin);
            for (std::uint32_t cut = begin; cut < end;) {
                cut = std::min<std::uint32_t>(end, cut + 4 * points_per_task);
                ends.push_back(cut);
            }
        }
        for (std::uint32_t i = 0; i < order.size(); ++i) {
            order[next[buckets[i]]++] = i;
        }
        return ends;
    }

    /// Each step has a loop of its own, which lets the points' cache misses and divisions overlap.
    void sample_together(std::span<const std::uint32_t> indices) const {
        const Tiling& tiling = surface_.tiling();
        std::vector<std::pair<double, double>> lon_lat(indices.size());
        for (std::size_t i = 0; i < indices.size(); ++i) {
            lon_lat[i] = {lon_deg_[indices[i]], lat_deg_[indices[i]]};
        }
        std::vector<Position> positions(indices.size());
        for (std::size_t i = 0; i < indices.size(); ++i) {
            positions[i] = {tiling.east_of(lon_lat[i].first), tiling.south_of(lon_lat[i].second)};
        }
        const auto touched = [&](Position p) {
            return surface_.is_on_map(p)
                       ? std::pair(TouchedTiles::at(p.east, level_, tiling.columns(level_)),
                                   TouchedTiles::at(p.south, level_, Tiling::rows(level_)))
                       : off_map;
        };
        std::vector<double> found_m(indices.size());
        for (std::size_t begin = 0, end = 0; begin < indices.size(); begin = end) {
            const std::pair<TouchedTiles, TouchedTiles> own = touched(positions[begin]);
            for (++end; end < indices.size() && touched(positions[end]) == own;) {
                ++end;
            }
            surface_.heights_m(own == off_map
                                   ? PlacedTile()
                                   : surface_.deepest_touched(own.first, own.second, level_),
                               std::span(positions).subspan(begin, end - begin), &found_m[begin]);
        }
        for (std::size_t i = 0; i < indices.size(); ++i) {
            heights_m_[indices[i]] = found_m[i];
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
