// The sources of a mosaic that end on one level, and where they lie. They are sampled in blocks:
// the posts of that level under one tile, a root, that is coverage_depth levels up.
#pragma once

#include <set>

#include "core/base/context.hpp"
#include "core/geo/box_tree.hpp"
#include "core/stores/coverage.hpp"
#include "core/tiler/mosaic_source.hpp"

namespace cesium_terrain {

/// Throws if so many blocks would make more tiles than can be written.
void check_block_count(double blocks);

class MosaicLayer {
public:
    /// `sources` have one level, and the last is on top. With `fills_gaps`, the roots include
    /// those that the sources only surround.
    MosaicLayer(const std::vector<const MosaicSource*>& sources, const Tiling& tiling,
                bool fills_gaps, const Workers& workers);

    int depth() const { return depth_; }
    int root_level() const { return std::max(0, depth_ - coverage_depth); }
    int cells() const { return tile_cells << (depth_ - root_level()); }  ///< Along a block's side.
    const std::vector<TileKey>& roots() const { return roots_; }

    /// The root at or above a tile, if the layer has it.
    std::optional<TileKey> root_over(const TileKey& key) const;
    bool has_root_below(const TileKey& key) const { return ancestors_.contains(key); }
    bool meets(const TileKey& key) const { return has_root_below(key) || root_over(key); }

    /// The sources, from the bottom up, with a sheet within `margin` posts of a box of posts.
    std::vector<const MosaicSource*> sources_near(Vec2 first, Vec2 last, double margin) const;

    /// The stamps of the sheets within `margin` posts of a tile, from the bottom up.
    std::vector<std::uint32_t> stamps_near(const TileKey& key, double margin) const;

    /// How many of the layer's cells lie along a side of the tile.
    double cells_of(const TileKey& key) const { return std::ldexp(tile_cells, depth_ - key.level); }

private:
    std::vector<std::uint32_t> sheets_near(Vec2 first, Vec2 last, double margin) const;
    bool may_touch(const TileKey& key) const;
    std::vector<TileKey> find_roots(std::int64_t columns, const Workers& workers) const;

    int depth_;
    double posts_per_turn_;
    std::vector<std::pair<const MosaicSource*, std::uint32_t>> sheets_;  ///< With their stamps.
    BoxTree boxes_;               ///< Of the sheets, in posts.
    std::vector<TileKey> roots_;  ///< Sorted.
    std::set<TileKey> ancestors_;
};

}  // namespace cesium_terrain
