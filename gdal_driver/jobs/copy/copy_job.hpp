// The copy job: moves tiles from any store to another without decoding them, under a new
// layer.json.
#pragma once

#include "core/base/context.hpp"
#include "gdal_driver/inputs/tilesets/tile_options.hpp"
#include "gdal_driver/jobs/tile/tile_report.hpp"

namespace cesium_terrain {

struct CopyRequest {
    std::string source;
    std::string destination;
    std::optional<LonLatBox> extent;
    std::optional<int> deepest_level;
    std::optional<bool> gzip;
    bool resume = false;
    bool overwrite = false;
    AccessOptions access;

    void declare(OptionSet& options);
};

TileReport copy_tiles(const CopyRequest& request, const Context& context);

}  // namespace cesium_terrain
