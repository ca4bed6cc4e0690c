// The slopes across a tile's border. Neighbours must get equal ones, or their normals would show
// the seam.
#pragma once

#include <map>

#include "core/tiler/mosaic.hpp"

namespace cesium_terrain {

/// For each side of a tile, the posts that lie one step inside it.
using InnerLines = std::array<std::array<float, tile_posts>, 4>;

InnerLines inner_lines_of(const PostGrid& heights_m);

/// From the tile's posts, and the `lines` of those neighbours that are at hand.
BorderSlopes slopes_among(const Tiling& tiling, const TileDraft& draft,
                          const std::map<TileKey, InnerLines>& lines);

/// On a part's border the neighbour's posts are not at hand, so both sides take their slopes from
/// the same strip of the deepest level.
class PartStrips {
public:
    PartStrips(const Mosaic& mosaic, const Tiling& tiling, const TileKey& root, int deepest)
        : mosaic_(mosaic), tiling_(tiling), root_(root), deepest_(deepest) {}

    /// Replaces the slopes on those sides of a tile that lie on the part's border.
    void set_slopes(TileDraft& draft);

private:
    const Mosaic& mosaic_;
    Tiling tiling_;
    TileKey root_;
    int deepest_;
    std::array<PostGrid, 4> strips_;  ///< Empty until they are needed.
};

}  // namespace cesium_terrain
