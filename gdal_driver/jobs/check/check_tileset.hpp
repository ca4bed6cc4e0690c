// The check job: says why a tileset would fail in Cesium, and how to mend it.
#pragma once

#include "core/base/context.hpp"
#include "core/tiler/check/report.hpp"
#include "gdal_driver/inputs/tilesets/tile_options.hpp"
#include "gdal_driver/jobs/tile/tile_request.hpp"

namespace cesium_terrain {

struct CheckRequest {
    std::string tileset;
    AccessOptions access;

    std::optional<std::string> dem;
    HeightOptions dem_heights;

    void declare(OptionSet& options) {
        access.declare(options);
        declare_comparison(options);
    }

    void declare_comparison(OptionSet& options) {
        options.group("Accuracy");
        options.text("AGAINST", dem,
                     "A DEM whose pixels the tileset's heights are measured against");
        dem_heights.declare(options);
    }
};

/// Throws if there is no tileset.
Report check_tileset(const CheckRequest& request, const Context& context);

}  // namespace cesium_terrain
