// The check job: says why a tileset would fail in Cesium, and how to mend it.
#pragma once

#include "core/base/context.hpp"
#include "core/tiler/check/report.hpp"
#include "gdal_driver/inputs/tilesets/tile_options.hpp"

namespace cesium_terrain {

struct CheckRequest {
    std::string tileset;
    AccessOptions access;

    void declare(OptionSet& options) { access.declare(options); }
};

/// Throws if there is no tileset.
Report check_tileset(const CheckRequest& request, const Context& context);

}  // namespace cesium_terrain
