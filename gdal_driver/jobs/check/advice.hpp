// What each problem does in Cesium, and how to mend it in the tileset at hand.
#pragma once

#include <string>

#include "gdal_driver/inputs/tilesets/layer.hpp"
#include "gdal_driver/jobs/check/report.hpp"

namespace cesium_terrain {

/// What the advice about one layer depends on.
struct Circumstances {
    enum class Store { folder, zip, mbtiles, bucket, server };

    /// `path` is the whole tileset's, as the user named it.
    Circumstances(std::string path, const TileLayer& layer, const TileOptions& options);

    std::string path;
    const TileLayer& layer;
    const TileOptions& options;
    Store store = Store::folder;

    std::size_t sound_tiles = 0;
    std::size_t gzipped_tiles = 0;
    std::string other_format;  ///< See Inspection.
    std::string true_grid;
    int deepest_level = 0;
};

Advice advice_on(Problem problem, const Circumstances& at_hand);

}  // namespace cesium_terrain
