// The HTTP side of serving terrain: who may ask, and which address gives what.
#pragma once

#include "gdal_driver/jobs/serve/served_terrain.hpp"

namespace cesium_terrain {

/// Calls `announce` with the server's address once it listens, and then serves until the process
/// is ended. Throws if it cannot listen.
void serve_over_http(const ServedTerrain& terrain, const ServeRequest& request,
                     const std::function<void(const std::string&)>& announce);

}  // namespace cesium_terrain
