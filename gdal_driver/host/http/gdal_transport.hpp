// HTTP for the stores, with GDAL's libcurl and GDAL's settings. It does not use CPLHTTPFetch, which
// follows redirects with the caller's headers, and tells the status only in its error text.
#pragma once

#include "core/stores/store_host.hpp"

namespace cesium_terrain {

/// It takes the settings for `home` as they are on the calling thread now.
std::unique_ptr<HttpTransport> gdal_transport(const std::string& home);

}  // namespace cesium_terrain
