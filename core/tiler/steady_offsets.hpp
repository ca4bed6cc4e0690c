// Finds sources that differ by the same height wherever they overlap, as a wrong datum makes them.
#pragma once

#include "core/tiler/mosaic_source.hpp"
#include "core/tiler/source_tiles.hpp"

namespace cesium_terrain {

struct SteadyOffset {
    const MosaicSource* upper = nullptr;  ///< Null stands for the base.
    const MosaicSource* lower = nullptr;
    double above_m = 0;  ///< How far the upper source lies above the lower.
};

/// `sources` go from the bottom up. Of very many, only some are looked at.
std::vector<SteadyOffset> find_steady_offsets(std::vector<const MosaicSource*> sources,
                                              const std::optional<SourceTileset>& base,
                                              const Tiling& tiling);

}  // namespace cesium_terrain
