// Any sources as tiles for both CesiumJS and MapLibre, and the options of the server that gives
// them.
#pragma once

#include "core/tiler/served_tiles.hpp"
#include "gdal_driver/jobs/tile/tile_request.hpp"

namespace cesium_terrain {

/// declare() describes each field.
struct ServeRequest : HeightOptions {
    std::vector<std::string> sources;
    std::optional<const Codec*> encoding;
    int port = 8000;
    std::string host = "127.0.0.1";
    std::vector<std::string> allowed_hosts;
    std::vector<std::string> allowed_origins;
    std::optional<std::string> viewers;

    void declare(OptionSet& options);
};

/// A lone tileset gives its own files to the viewer that reads them. All else is made on request.
struct ServedTerrain {
    /// `context` outlives this.
    ServedTerrain(const ServeRequest& request, const Context& context);

    // One may be null, if a tileset cannot be converted for want of the geoid's grid.
    std::unique_ptr<ServedTiles> for_cesium;
    std::unique_ptr<ServedTiles> for_maplibre;
    LonLatBox finest;  ///< Where the finest source lies.
    /// False if only each tile tells which ones lie under it, as on some servers.
    bool lists_cesium_tiles = true;
};

}  // namespace cesium_terrain
