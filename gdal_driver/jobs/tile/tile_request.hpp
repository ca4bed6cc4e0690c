// What a user asks of the tile job: the creation options of the CesiumTerrain driver.
#pragma once

#include "core/tiler/tileset_writer.hpp"
#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

/// What is not given depends on the source and on the destination. declare() describes each field.
struct TileRequest {
    std::optional<const Codec*> codec;
    std::optional<int> deepest_level;
    std::optional<Projection> projection;
    std::optional<bool> gzip;
    std::optional<double> fill_m;
    std::optional<double> unit_m;
    std::optional<std::string> vertical_crs;  ///< Empty for the ellipsoid.
    std::optional<double> max_error_m;
    std::optional<bool> normals;
    std::optional<std::string> water_mask;
    std::optional<std::string> name;
    std::optional<std::string> attribution;
    bool resume = false;
    Shard shard;

    void declare(OptionSet& options);

    /// What was asked for, over the source's defaults in `settings`. `usual_level` gives the
    /// deepest level on a tiling, for when none was asked for.
    TileSettings applied_to(TileSettings settings,
                            const std::function<int(const Tiling&)>& usual_level) const;
};

}  // namespace cesium_terrain
