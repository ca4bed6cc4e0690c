// Keeps tokens, headers, queries and passwords out of the name and open options that a dataset
// shows, which GDAL writes into VRTs. The process remembers them under a random ticket that takes
// their place, so such a VRT works until the process ends, and after that through GDAL's settings.
#pragma once

#include "gdal_driver/drivers/vrt/open_request.hpp"

namespace cesium_terrain {

/// The request with a ticket in the place of its secrets, if it has any. Throws for gdalbuildvrt,
/// which writes what it was given and not what the dataset shows.
OpenRequest withhold_secrets(const OpenRequest& request);

struct RestoredRequest {
    OpenRequest request;         ///< Without a ticket.
    bool lacks_secrets = false;  ///< They were withheld by another process.
};

/// The request with the secrets that this process withheld from it.
RestoredRequest restore_secrets(OpenRequest request);

/// What to add to the error of a request that lacks its secrets.
inline constexpr const char* secrets_advice =
    "; the VRT was written without its secrets, so set CESIUM_TERRAIN_TOKEN, "
    "CESIUM_TERRAIN_QUERY, GDAL_HTTP_HEADERS or GDAL_HTTP_USERPWD";

}  // namespace cesium_terrain
