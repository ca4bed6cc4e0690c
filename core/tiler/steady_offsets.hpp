// Finds sources that differ by the same height wherever they overlap, as a wrong datum makes them.
#pragma once

#include "core/tiler/mosaic_source.hpp"

namespace cesium_terrain {

struct SteadyOffset {
    std::size_t upper = 0;
    std::size_t lower = 0;
    double above_m = 0;  ///< How far the upper source lies above the lower.
};

/// `sources` go from the bottom up. Of very many, only some are looked at.
std::vector<SteadyOffset> find_steady_offsets(const std::vector<const MosaicSource*>& sources,
                                              const Tiling& tiling);

}  // namespace cesium_terrain
