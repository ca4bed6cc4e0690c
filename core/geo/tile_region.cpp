#include "core/geo/tile_region.hpp"

#include <limits>

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

/// Passes over rectangles from north to south, keeping those that cross the current row.
class Sweep {
public:
    explicit Sweep(std::span<const TileRange> ranges) : waiting_(ranges.begin(), ranges.end()) {
        std::erase_if(waiting_, [](const TileRange& range) { return range.empty(); });
        std::ranges::sort(waiting_, [](const TileRange& a, const TileRange& b) {
            return a.y_begin != b.y_begin ? a.y_begin > b.y_begin : a.x_begin > b.x_begin;
        });
    }

    /// The next row where a rectangle begins or ends.
    std::int64_t next_change() const {
        std::int64_t y = waiting_.empty() ? never : waiting_.back().y_begin;
        for (const TileRange& range : crossing_) {
            y = std::min(y, range.y_end);
        }
        return y;
    }

    void move_to(std::int64_t y) {
        std::erase_if(crossing_, [y](const TileRange& range) { return range.y_end <= y; });
        const auto kept = std::ssize(crossing_);
        for (; !waiting_.empty() && waiting_.back().y_begin <= y; waiting_.pop_back()) {
            crossing_.push_back(waiting_.back());
        }
        std::ranges::inplace_merge(crossing_, crossing_.begin() + kept, {}, &TileRange::x_begin);
    }

    /// Sorted by their west side.
    const std::vector<TileRange>& crossing() const { return crossing_; }

private:
    std::vector<TileRange> waiting_;
    std::vector<TileRange> crossing_;
};

/// The columns that `ranges` cover and `holes` do not, as a band from `y_begin` to `y_end`.
std::vector<TileRange> band_of(const std::vector<TileRange>& ranges,
                               const std::vector<TileRange>& holes, std::int64_t y_begin,
                               std::int64_t y_end) {
    std::vector<TileRange> band;
    auto hole = holes.begin();
    std::int64_t x = 0;
    for (const TileRange& range : ranges) {
        x = std::max(x, range.x_begin);
        while (x < range.x_end) {
            if (hole != holes.end() && hole->x_begin <= x) {
                x = std::max(x, hole->x_end);
                ++hole;
                continue;
            }
            const std::int64_t end =
                std::min(range.x_end, hole == holes.end() ? never : hole->x_begin);
            if (!band.empty() && band.back().x_end == x) {
                band.back().x_end = end;
            } else {
                band.push_back({x, y_begin, end, y_end});
            }
            x = end;
        }
    }
    return band;
}

}  // namespace

TileRegion::TileRegion(std::span<const TileRange> ranges, std::span<const TileRange> holes) {
    Sweep range_sweep(ranges);
    Sweep hole_sweep(holes);
    const auto next_change = [&] {
        return std::min(range_sweep.next_change(), hole_sweep.next_change());
    };
    // Rectangles that are staggered on purpose would cost the square of their number.
    auto steps_left = std::int64_t(20'000'000 + 16 * (ranges.size() + holes.size()));
    const std::size_t most_pieces = 2'000'000 + 4 * (ranges.size() + holes.size());
    for (std::int64_t y = next_change(); y != never;) {
        range_sweep.move_to(y);
        hole_sweep.move_to(y);
        steps_left -= std::ssize(range_sweep.crossing()) + std::ssize(hole_sweep.crossing());
        if (steps_left < 0 || ranges_.size() > most_pieces) {
            throw Error("the ", ranges.size(),
                        " ranges of tiles on one level cut each other into millions of pieces; "
                        "list them row by row");
        }
        const std::int64_t next = next_change();
        add_band(band_of(range_sweep.crossing(), hole_sweep.crossing(), y, next));
        y = next;
    }
}

void TileRegion::add_band(const std::vector<TileRange>& band) {
    if (band.empty()) {
        return;
    }
    const auto above = std::ranges::partition_point(
        ranges_, [&](const TileRange& r) { return r.y_end < band.front().y_begin; });
    const auto same_columns = [](const TileRange& a, const TileRange& b) {
        return a.x_begin == b.x_begin && a.x_end == b.x_end;
    };
    if (std::equal(above, ranges_.end(), band.begin(), band.end(), same_columns)) {
        std::for_each(above, ranges_.end(), [&](TileRange& r) { r.y_end = band.front().y_end; });
    } else {
        ranges_.insert(ranges_.end(), band.begin(), band.end());
    }
}

bool TileRegion::contains(std::int64_t x, std::int64_t y) const {
    const auto found = std::ranges::partition_point(ranges_, [=](const TileRange& r) {
        return r.y_end <= y || (r.y_begin <= y && r.x_end <= x);
    });
    return found != ranges_.end() && found->contains(x, y);
}

std::int64_t TileRegion::tile_count() const {
    std::int64_t count = 0;
    for (const TileRange& range : ranges_) {
        count += range.tile_count();
    }
    return count;
}

std::vector<TileKey> TileRegion::keys(int level, std::size_t most) const {
    std::vector<TileKey> keys;
    for (const TileRange& range : ranges_) {
        for (std::int64_t y = range.y_begin; y < range.y_end && keys.size() < most; ++y) {
            for (std::int64_t x = range.x_begin; x < range.x_end && keys.size() < most; ++x) {
                keys.push_back({level, x, y});
            }
        }
    }
    return keys;
}

TileRange TileRegion::bounds() const {
    TileRange box = empty() ? TileRange{} : ranges_.front();
    for (const TileRange& range : ranges_) {
        box = box.with(range);
    }
    return box;
}

std::vector<TileRegion> regions_of(std::span<const TileKey> keys) {
    std::vector<std::vector<TileRange>> tiles;
    for (const TileKey& key : keys) {
        tiles.resize(std::max<std::size_t>(tiles.size(), key.level + 1));
        tiles[key.level].push_back(range_of(key));
    }
    return {tiles.begin(), tiles.end()};
}

void unite(std::vector<TileRegion>& levels, const std::vector<TileRegion>& more) {
    levels.resize(std::max(levels.size(), more.size()));
    for (std::size_t level = 0; level < more.size(); ++level) {
        std::vector<TileRange> ranges = levels[level].ranges();
        ranges.insert(ranges.end(), more[level].ranges().begin(), more[level].ranges().end());
        levels[level] = TileRegion(ranges);
    }
}

}  // namespace cesium_terrain
