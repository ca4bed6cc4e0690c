// Sets of tiles on one level. Their cost follows the number of rectangles, and not of tiles.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/geo/tiling.hpp"

namespace cesium_terrain {

/// A rectangle of tiles on one level, rows from the north. The ends are exclusive.
struct TileRange {
    std::int64_t x_begin = 0;
    std::int64_t y_begin = 0;
    std::int64_t x_end = 0;
    std::int64_t y_end = 0;

    bool empty() const { return x_begin >= x_end || y_begin >= y_end; }
    std::int64_t tile_count() const { return empty() ? 0 : (x_end - x_begin) * (y_end - y_begin); }
    bool contains(std::int64_t x, std::int64_t y) const {
        return x >= x_begin && x < x_end && y >= y_begin && y < y_end;
    }
    /// The rectangle around both.
    TileRange with(const TileRange& other) const {
        return {std::min(x_begin, other.x_begin), std::min(y_begin, other.y_begin),
                std::max(x_end, other.x_end), std::max(y_end, other.y_end)};
    }
    /// The part that is in both.
    TileRange within(const TileRange& other) const {
        return {std::max(x_begin, other.x_begin), std::max(y_begin, other.y_begin),
                std::min(x_end, other.x_end), std::min(y_end, other.y_end)};
    }
    bool operator==(const TileRange&) const = default;
};

inline TileRange range_of(const TileKey& key) {
    return {key.x, key.y, key.x + 1, key.y + 1};
}

class TileRegion {
public:
    TileRegion() = default;

    /// The tiles in any of `ranges` and none of `holes`. Both may overlap freely.
    explicit TileRegion(std::span<const TileRange> ranges, std::span<const TileRange> holes = {});

    bool empty() const { return ranges_.empty(); }
    bool contains(std::int64_t x, std::int64_t y) const;
    std::int64_t tile_count() const;
    TileRange bounds() const;

    /// The first `most` tiles, taken to be on `level`.
    std::vector<TileKey> keys(int level, std::size_t most) const;

    /// Disjoint, in bands of equal rows from north to south, and from west to east in each band.
    const std::vector<TileRange>& ranges() const { return ranges_; }

private:
    void add_band(const std::vector<TileRange>& band);

    std::vector<TileRange> ranges_;
};

/// A region for each level, down to the deepest of the keys.
std::vector<TileRegion> regions_of(std::span<const TileKey> keys);

/// Adds `more` to `levels`, level by level.
void unite(std::vector<TileRegion>& levels, const std::vector<TileRegion>& more);

}  // namespace cesium_terrain
