// The open options of a CesiumTerrain dataset, as typed requests.
#pragma once

#include "core/stores/store_options.hpp"
#include "core/terrain/surface.hpp"
#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

void declare_extent(OptionSet& options, std::optional<LonLatBox>& extent);

/// What it takes to reach a tileset's files: PROJECTION, SCHEME, TOKEN, HEADER and CONNECTIONS.
struct AccessOptions : StoreOptions {
    void declare(OptionSet& options);
};

/// Those, and how to read the tiles as a raster.
struct TileOptions : AccessOptions {
    static constexpr std::int64_t oversample_max = 0;

    std::optional<int> level;
    std::optional<LonLatBox> extent;
    std::optional<int> grid_version;
    std::int64_t oversample = 1;
    std::optional<std::string> vertical_crs;
    MercatorRows mercator_rows = MercatorRows::as_drawn;
    bool shows_fill = false;
    std::optional<std::size_t> cache_mb;

    void declare(OptionSet& options);
};

void declare_encoding(OptionSet& options, std::optional<const Codec*>& encoding);

}  // namespace cesium_terrain
