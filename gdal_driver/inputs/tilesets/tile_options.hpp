#pragma once

#include <cstdint>
#include <optional>

#include "core/formats/manifest.hpp"
#include "core/formats/path_template.hpp"
#include "core/terrain/surface.hpp"
#include "gdal_driver/host/options.hpp"
#include "gdal_driver/inputs/tilesets/arcgis_store.hpp"

namespace cesium_terrain {

/// The open options of a CesiumTerrain dataset, checked. tile_option_table() describes each.
struct TileOptions {
    static constexpr std::int64_t oversample_max = 0;

    std::optional<int> level;
    std::optional<LonLatBox> extent;
    std::optional<int> grid_version;
    std::int64_t oversample = 1;
    std::optional<TileNumbers> tile;
    std::optional<Projection> projection;
    std::optional<RowOrder> row_order;
    std::optional<std::string> vertical_crs;
    std::optional<std::string> token;
    std::vector<std::string> headers;

    ArcgisGrid arcgis_grid = ArcgisGrid::origin;
    int connections = 100;
    Surface::Options surface;

    static TileOptions parse(CSLConstList given);

    /// Puts what was given in the place of what the manifest says.
    void apply_to(Manifest& manifest) const;
};

const OptionTable& tile_option_table();

}  // namespace cesium_terrain
