// What layer.json and the result of a write need to know of the tileset's files.
#pragma once

#include "core/stores/destination.hpp"
#include "core/tiler/tile_maker.hpp"
#include "core/tiler/tile_result.hpp"

namespace cesium_terrain {

class Inventory {
public:
    void add(const std::vector<StoredFile>& files);

    /// Completes the manifest that a run gives.
    Manifest describe(const TileMaker& maker, Manifest manifest) const;

    std::vector<TileRegion> levels_of(StoredKind kind) const {
        return {ranges_[int(kind)].begin(), ranges_[int(kind)].end()};
    }

    TileResult result{.is_finished = true, .was_published = true};
    std::uint32_t version = 0;  ///< It changes with any tile, whatever their order.
    bool has_water = false;

private:
    std::array<std::vector<std::vector<TileRange>>, 3> ranges_;
};

}  // namespace cesium_terrain
