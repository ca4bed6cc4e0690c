// The search goes from the top to the bottom several times. The first pass is narrow, and finds
// the usual depth. Later ones share out what is left of the budget, to find deeper places.

#include "core/stores/discover_tiles.hpp"

#include <cmath>

namespace cesium_terrain {
namespace {

/// As deep as a tileset is taken to go where that is unknown: cells of a few millimetres.
constexpr int deepest_guess = 24;

/// How many tiles the first pass reads on a level that is too large to read whole.
constexpr std::int64_t narrow_pass = 8;

/// Up to `most` of the region's tiles, spread over it.
std::vector<TileKey> spread_over(const TileRegion& region, int level, std::int64_t most) {
    const std::int64_t count = region.tile_count();
    if (count <= most) {
        return region.keys(level, most);
    }
    std::vector<TileKey> keys;
    auto range = region.ranges().begin();
    for (std::int64_t i = 0, passed = 0; i < most; ++i) {
        // One tile from each equal share. The golden ratio keeps them from falling into a column.
        const double along = std::fmod(0.5 + double(i) * std::numbers::phi, 1.0);
        const std::int64_t share = count / most + (i < count % most ? 1 : 0);
        const std::int64_t index =
            i * (count / most) + std::min(i, count % most) + std::int64_t(along * double(share));
        for (; index >= passed + range->tile_count(); ++range) {
            passed += range->tile_count();
        }
        const std::int64_t width = range->x_end - range->x_begin;
        keys.push_back({level, range->x_begin + (index - passed) % width,
                        range->y_begin + (index - passed) / width});
    }
    return keys;
}

class Search {
public:
    Search(const Tiling& tiling, const DiscoveryHints& hints,
           const std::function<Listing(const TileKey&)>& list_below, std::int64_t most_tiles,
           const Workers& workers)
        : tiling_(tiling),
          hints_(hints),
          list_below_(list_below),
          most_tiles_(most_tiles),
          workers_(workers) {
        levels_[0].named = {{0, 0, tiling.columns(0), 1}};
    }

    DiscoveredTiles run() {
        first_pass();
        for (std::int64_t width = next_width(); width > 0; width = next_width()) {
            for (int level = 0; level < deepest_guess; level += interval_) {
                read_some(level, width);
            }
        }
        return result();
    }

private:
    struct Level {
        std::vector<TileRange> named;
        std::vector<TileRange> asked;
        std::vector<TileRange> absent;
    };

    bool has_metadata() const { return hints_.metadata_interval > 0; }

    /// The tiles that may name more, and have not been asked for.
    TileRegion unread(int level) const {
        return level % interval_ == 0 ? TileRegion(levels_[level].named, levels_[level].asked)
                                      : TileRegion();
    }

    void first_pass() {
        bool is_whole = true;
        for (int level = 0; level < deepest_guess; level += interval_) {
            const std::int64_t count = unread(level).tile_count();
            is_whole = is_whole && count <= std::min(most_tiles_ / 8, most_tiles_ - spent_);
            read_some(level, is_whole ? count : narrow_pass);
        }
    }

    /// How many tiles the next pass may read on each level; 0 if there is to be none.
    std::int64_t next_width() const {
        std::int64_t open_levels = 0;
        double to_finish = 0;
        for (int level = 0; level < deepest_guess; level += interval_) {
            const std::int64_t count = unread(level).tile_count();
            const int down = std::max(0, known_level_ - level) / interval_ * interval_;
            to_finish += std::ldexp(double(count), 2 * down);
            open_levels += to_finish > 0 && (count > 0 || level <= known_level_) ? 1 : 0;
        }
        // A search that can neither be finished nor expects anything deeper is kept short. With
        // metadata, the stated level is taken on trust.
        const bool is_promising = to_finish <= double(most_tiles_ - spent_) ||
                                  (!has_metadata() && hints_.stated_level > known_level_);
        const std::int64_t budget = is_promising     ? most_tiles_
                                    : has_metadata() ? 0
                                                     : most_tiles_ / 3;
        return open_levels == 0 ? 0 : (budget - spent_) / open_levels;
    }

    void read_some(int level, std::int64_t width) {
        width = spent_ < most_tiles_ ? width : level > deepest_found_ ? narrow_pass : 0;
        read(choose(level, width));
        // Where masks name absent tiles, a few more are tried before a level is given up.
        for (int tries = 0; tries < 3 && level > deepest_found_; ++tries) {
            read(choose(level, narrow_pass));
        }
    }

    /// Tiles that touch the bounds come first.
    std::vector<TileKey> choose(int level, std::int64_t most) const {
        const TileRegion all = unread(level);
        const TileRegion outside(all.ranges(), bounds_on(level));
        auto keys = spread_over(TileRegion(all.ranges(), outside.ranges()), level, most);
        const auto more = spread_over(outside, level, most - std::ssize(keys));
        keys.insert(keys.end(), more.begin(), more.end());
        return keys;
    }

    /// Bounds across 180° make two ranges.
    std::vector<TileRange> bounds_on(int level) const {
        if (!hints_.bounds) {
            return {};
        }
        const auto [begin, end] = tiling_.extent_of(*hints_.bounds);
        const double tiles = tiles_per_root(level);
        const TileRange range{std::int64_t(begin.east * tiles), std::int64_t(begin.south * tiles),
                              std::int64_t(std::ceil(end.east * tiles)),
                              std::int64_t(std::ceil(end.south * tiles))};
        if (begin.east <= end.east) {
            return {range};
        }
        return {{range.x_begin, range.y_begin, tiling_.columns(level), range.y_end},
                {0, range.y_begin, range.x_end, range.y_end}};
    }

    void read(const std::vector<TileKey>& keys) {
        std::vector<Listing> listings(keys.size());
        workers_.for_each(keys.size(), [&](std::size_t i) { listings[i] = list_below_(keys[i]); });
        spent_ += std::ssize(keys);
        for (std::size_t i = 0; i < keys.size(); ++i) {
            note(keys[i], listings[i]);
        }
    }

    void note(const TileKey& key, const Listing& listing) {
        levels_[key.level].asked.push_back(range_of(key));
        if (!listing) {
            levels_[key.level].absent.push_back(range_of(key));
            return;
        }
        deepest_found_ = std::max(deepest_found_, key.level);
        known_level_ = std::max(known_level_, key.level);
        for (int level = key.level + 1; const TileRegion& region : *listing) {
            std::vector<TileRange>& named = levels_[level].named;
            named.insert(named.end(), region.ranges().begin(), region.ranges().end());
            if (has_metadata() && !region.empty()) {
                known_level_ = std::max(known_level_, level);
            }
            ++level;
        }
    }

    DiscoveredTiles result() const {
        DiscoveredTiles found{{}, known_level_};
        std::vector<TileRange> unknown;  // What lies under unread tiles, on the level at hand.
        for (int level = 0; level <= max_level; ++level) {
            if (level > deepest_guess) {
                unknown.clear();
            }
            std::vector<TileRange> possible = levels_[level].named;
            possible.insert(possible.end(), unknown.begin(), unknown.end());
            found.levels.emplace_back(possible, levels_[level].absent);
            if (has_metadata() && !unknown.empty() && level <= hints_.stated_level) {
                found.known_level = std::max(found.known_level, level);
            }
            const TileRegion more = unread(level);
            unknown.insert(unknown.end(), more.ranges().begin(), more.ranges().end());
            for (TileRange& r : unknown) {
                r = {2 * r.x_begin, 2 * r.y_begin, 2 * r.x_end, 2 * r.y_end};
            }
        }
        while (!found.levels.empty() && found.levels.back().empty()) {
            found.levels.pop_back();
        }
        return found;
    }

    const Tiling& tiling_;
    const DiscoveryHints& hints_;
    const std::function<Listing(const TileKey&)>& list_below_;
    const std::int64_t most_tiles_;
    const Workers& workers_;
    const int interval_ = std::max(1, hints_.metadata_interval);
    std::array<Level, max_level + 1> levels_;
    std::int64_t spent_ = 0;
    int deepest_found_ = -1;
    int known_level_ = 0;  ///< Metadata makes it deeper than any tile that was read.
};

}  // namespace

DiscoveredTiles discover_tiles(const Tiling& tiling, const DiscoveryHints& hints,
                               const std::function<Listing(const TileKey&)>& list_below,
                               std::int64_t most_tiles, const Workers& workers) {
    return Search(tiling, hints, list_below, most_tiles, workers).run();
}

}  // namespace cesium_terrain
