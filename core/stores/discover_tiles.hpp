// Finding out which tiles there are, where they cannot be listed and each names those below it.

#pragma once

#include <optional>

#include "core/base/workers.hpp"
#include "core/geo/tile_region.hpp"

namespace cesium_terrain {

/// Which tiles a source may have, and the deepest level that it is known to have.
struct DiscoveredTiles {
    std::vector<TileRegion> levels;
    int known_level = 0;
};

/// What the manifest says. The depth and the bounds only guide the search, as they may be wrong.
struct DiscoveryHints {
    int metadata_interval = 0;  ///< At 0, each tile names its children, and may name absent ones.
    int stated_level = 0;
    std::optional<LonLatBox> bounds;
};

/// The tiles that one tile names, from the next level down; nothing if that tile is absent.
using Listing = std::optional<std::vector<TileRegion>>;

/// Reads tiles from the roots down: all of them if there are about `most_tiles` or fewer, and
/// otherwise a sample that is spread over the bounds. Past that number, only a few tiles are read
/// on each level that is deeper than any so far. Anything may lie below a tile that was not read,
/// so the result never leaves out a tile that can be reached.
DiscoveredTiles discover_tiles(const Tiling& tiling, const DiscoveryHints& hints,
                               const std::function<Listing(const TileKey&)>& list_below,
                               std::int64_t most_tiles, const Workers& workers);

}  // namespace cesium_terrain
