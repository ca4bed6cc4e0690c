// Where a tileset has data of its own, which is what its raster shows by default.
#pragma once

#include <optional>

#include "core/formats/manifest.hpp"
#include "core/terrain/surface.hpp"

namespace cesium_terrain {

/// The extent of the tileset's own data, which may run past the map's east edge. The tiles decide
/// it; the manifest's bounds count only as far as the tiles bear them out.
class DataExtent {
public:
    /// `known_level` is the deepest that is known to exist. Where the tileset's availability is a
    /// guess, this may ask for a dozen tiles on each level.
    DataExtent(const Surface& surface, const Manifest& manifest, int known_level);

    /// In whole tiles of `level`, less what the bounds trim off the outermost.
    Extent on_level(int level) const;

private:
    Tiling tiling_;
    std::optional<LonLatBox> bounds_;
    Extent tiles_;
    int coarsest_level_ = 0;  ///< Of the tiles that count as data.
    bool are_bounds_ours_;    ///< Our writer's are right.
};

/// The default extent of grid version 1, into which stored VRTs hold windows. It surrounds every
/// leaf tile, padding included, and never crosses 180 degrees.
Extent leaf_extent(const Surface& surface, const Manifest& manifest, int level);

}  // namespace cesium_terrain
