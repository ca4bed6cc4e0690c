// Samples a tileset's surface on a grid, tile by tile.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/base/grid.hpp"
#include "core/terrain/surface.hpp"

namespace cesium_terrain {

/// Every crossing of some columns and some rows, each given as a coordinate of a Position.
struct Lattice {
    std::vector<double> easts;
    std::vector<double> souths;
};

/// Which levels a read may use.
struct Detail {
    int level = 0;

    /// Where `level` has no tile, deeper ones down to this level are tried before ancestors.
    /// Overviews need that when a tileset lacks its coarse levels.
    int fallback_level = 0;
};

/// Writes the surface's heights on the lattice, and `nodata` where there is no terrain.
/// `Real` is float or double.
template <class Real>
void sample_heights(const Surface& surface, const Lattice& lattice, Detail detail, Real nodata,
                    GridView<Real> heights_m);

/// Writes the water mask on the lattice, and 0 where there is no terrain.
void sample_water(const Surface& surface, const Lattice& lattice, Detail detail,
                  GridView<std::uint8_t> water);

/// For a scan: starts to decode the tiles under the lattice into the cache, as many as fit in half
/// of it.
std::unique_ptr<BackgroundJob> prefetch(const Surface& surface, const Lattice& lattice, int level);

}  // namespace cesium_terrain
