#include "core/terrain/availability.hpp"

#include "core/base/error.hpp"

namespace cesium_terrain {

Availability::Availability(std::vector<TileRegion> levels) : levels_(std::move(levels)) {
    while (!levels_.empty() && levels_.back().empty()) {
        levels_.pop_back();
    }
    if (levels_.empty()) {
        throw Error("no tiles were found");
    }
    ancestors_.resize(levels_.size());
    for (int level = deepest_level(); level > 0; --level) {
        std::vector<TileRange> parents;
        for (const TileRegion* region : {&levels_[level], &ancestors_[level]}) {
            for (const TileRange& r : region->ranges()) {
                parents.push_back(
                    {r.x_begin / 2, r.y_begin / 2, (r.x_end + 1) / 2, (r.y_end + 1) / 2});
            }
        }
        ancestors_[level - 1] = TileRegion(parents);
    }
}

bool Availability::contains(const TileKey& key) const {
    return key.level <= deepest_level() && levels_[key.level].contains(key.x, key.y);
}

bool Availability::has_descendants(const TileKey& key) const {
    return key.level <= deepest_level() && ancestors_[key.level].contains(key.x, key.y);
}

std::vector<TileRegion> Availability::leaves(const Tiling& tiling) const {
    std::vector<TileRegion> leaves(levels_.size());
    for (int level = deepest_level(); level >= 0; --level) {
        // Cesium wants both roots, so producers add an empty one: level 0 is filler even alone.
        const bool fills_world = level == 0 || levels_[level].tile_count() ==
                                                   tiling.columns(level) * Tiling::rows(level);
        if (fills_world && level < deepest_level()) {
            break;
        }
        leaves[level] = TileRegion(levels_[level].ranges(), ancestors_[level].ranges());
    }
    return leaves;
}

}  // namespace cesium_terrain
