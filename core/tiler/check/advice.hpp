// What each problem does in Cesium, and how to mend it in the tileset that was checked.
#pragma once

#include "core/stores/store.hpp"
#include "core/tiler/check/report.hpp"

namespace cesium_terrain {

struct CheckedTileset {
    std::string path;  ///< As the user named it.
    StoreOptions options;
    std::function<std::vector<TileLayer>(const StoreOptions&)> open;
    std::shared_ptr<const FileSystem> files;  ///< For finding a free name to suggest for a copy.
};

/// What the advice about one layer depends on.
struct LayerFacts {
    const CheckedTileset& tileset;
    const TileLayer& layer;
    std::size_t sound_tiles = 0;
    std::size_t gzipped_tiles = 0;
    std::string other_format;  ///< This and the next are as in Inspection.
    std::string true_grid;
    int deepest_level = 0;
};

Advice advice_on(Problem problem, const LayerFacts& facts);

}  // namespace cesium_terrain
