// Gives the stores GDAL's virtual file systems, its HTTP and its coordinate systems.
#pragma once

#include "core/stores/store_host.hpp"

namespace cesium_terrain {

/// HTTP with GDAL's settings for `home`, as they are on the calling thread now.
std::unique_ptr<HttpTransport> gdal_transport(const std::string& home);

/// Its files keep the calling thread's settings and the working folder, as they are now.
StoreHost gdal_store_host();

}  // namespace cesium_terrain
