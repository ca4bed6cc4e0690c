// What a user may say about a tileset, besides its name, for a store to open it.
#pragma once

#include "core/formats/manifest.hpp"
#include "core/formats/path_template.hpp"

namespace cesium_terrain {

/// Where an ArcGIS service's tiles lie. In Esri's worldwide services they differ by under a metre.
enum class ArcgisGrid {
    origin,  ///< Where the service's origin and resolutions say, as ArcGIS has them.
    extent   ///< Stretched over the service's extent, as CesiumJS has them.
};

struct StoreOptions {
    std::optional<Projection> projection;
    std::optional<RowOrder> row_order;
    HeightmapFormat heightmap;
    std::optional<const Codec*> encoding;  ///< Of RGB terrain.
    std::optional<TileNumbers> tile;       ///< The place of a single tile.
    ArcgisGrid arcgis_grid = ArcgisGrid::origin;

    std::optional<std::string> token;
    std::optional<std::string> query;  ///< Parameters to add to a URL's own.
    std::vector<std::string> headers;
    std::string ion_server;
    int connections = 100;

    /// Overrides what the manifest says with what was given.
    void apply_to(Manifest& manifest) const {
        manifest.tiling = projection ? Tiling(*projection) : manifest.tiling;
        manifest.row_order = row_order.value_or(manifest.row_order);
        manifest.format.heightmap = heightmap;
    }
};

}  // namespace cesium_terrain
