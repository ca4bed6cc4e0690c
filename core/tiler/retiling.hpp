// Which tiles a tileset becomes, on its own tiling or another, so that each place keeps its depth.
#pragma once

#include "core/terrain/sample_grid.hpp"

namespace cesium_terrain {

class Retiling {
public:
    /// How many levels deeper `tiling` must go, with 65 posts to a tile, for the surface's detail.
    static int level_shift(const Surface& surface, const Tiling& tiling);

    /// Follows `source` down to its `source_level`. A `deepest_level` past what that needs deepens
    /// every place alike. `window` is on the source's map, and may run past its east end.
    /// With `keeps_size`, the new tiles have as many cells as the old, and not tile_cells.
    Retiling(const Surface& source, int source_level, const Tiling& tiling, int deepest_level,
             const std::optional<Extent>& window, bool keeps_size = false);

    /// Whether each new tile lies where the old one with its key does.
    bool keeps_keys() const { return shift_ == 0 && tiling_ == source_tiling_; }

    /// All ancestors of a tile are there too, and both roots.
    bool contains(const TileKey& key) const;
    std::uint8_t child_mask(const TileKey& key) const;

    /// Whether the tile has a descendant `levels` below it.
    bool goes_down(const TileKey& key, int levels) const;

    /// The units of work: the roots, and the keys that have tiles coverage_depth below them.
    std::vector<TileKey> blocks() const;
    double block_count() const;

    /// The source's levels that hold the detail for a new level.
    Detail detail_for(int level) const;

    /// Where a square of `count` by `count` samples lies on the source's map. Each tile of `level`
    /// has `per_tile` samples a side, and `first` is the north-west sample.
    Lattice lattice(int level, glm::dvec2 first, int per_tile, int count) const;

    /// Marks the lattice's posts that the window keeps, and moves rows and columns that have none
    /// off the map, so that they are not read. `first` is the lattice's north-west post.
    Grid<std::uint8_t> crop(Lattice& lattice, int level, glm::i64vec2 first) const;

    /// A rectangle of the source's map. West is greater than east across the antimeridian.
    LonLatBox degrees_of(const Extent& extent) const;

private:
    TileRange tiles_over(const Extent& extent, int level) const;
    std::vector<TileRange> tiles_for(const Availability& listed, int level) const;

    Tiling source_tiling_;
    int source_level_;
    Tiling tiling_;
    std::optional<Extent> window_;
    int detail_shift_;
    int shift_;
    std::vector<TileRegion> levels_;
};

}  // namespace cesium_terrain
