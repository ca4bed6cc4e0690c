// What an ArcGIS elevation service says about itself.

#pragma once

#include "core/base/json.hpp"
#include "gdal_driver/inputs/tilesets/arcgis_store.hpp"

namespace cesium_terrain {

struct ArcgisService {
    Manifest manifest;
    ArcgisLevels levels;
    bool has_tilemap = false;
};

/// From the service's JSON description. Throws an Error that says what does not fit.
ArcgisService parse_arcgis_service(const Json& service, ArcgisGrid grid);

}  // namespace cesium_terrain
