// Which tiles a tileset is believed to have. One that is named here may still prove absent.
#pragma once

#include <vector>

#include "core/geo/tile_region.hpp"
#include "core/geo/tiling.hpp"

namespace cesium_terrain {

class Availability {
public:
    /// `levels[n]` holds the tiles of level n. At least one level has a tile.
    explicit Availability(std::vector<TileRegion> levels);

    int deepest_level() const { return int(levels_.size()) - 1; }
    const std::vector<TileRegion>& levels() const { return levels_; }
    bool contains(const TileKey& key) const;
    bool has_descendants(const TileKey& key) const;

    /// For each level, the tiles that have none below them. The levels that merely fill the world
    /// count as having none.
    std::vector<TileRegion> leaves(const Tiling& tiling) const;

private:
    std::vector<TileRegion> levels_;
    std::vector<TileRegion> ancestors_;  ///< Per level, the places with a tile somewhere below.
};

}  // namespace cesium_terrain
