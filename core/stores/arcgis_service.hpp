// What an ArcGIS elevation service says about itself.

#pragma once

#include "core/base/json.hpp"
#include "core/stores/store_host.hpp"
#include "core/stores/store_options.hpp"

namespace cesium_terrain {

/// A service's own name for each level that it has.
using ArcgisLevels = std::map<int, std::string>;

struct ArcgisService {
    Manifest manifest;  ///< It lists every tile that touches the service's extent.
    ArcgisLevels levels;
    bool has_tilemap = false;  ///< Then the service can say which of those exist.
};

/// From the service's JSON description. Throws an Error that says what does not fit.
ArcgisService parse_arcgis_service(const Json& service, ArcgisGrid grid, const StoreHost& host);

}  // namespace cesium_terrain
