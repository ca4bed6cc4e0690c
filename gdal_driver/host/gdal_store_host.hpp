// Gives the stores GDAL's virtual file systems, its HTTP and its coordinate systems.
#pragma once

#include "core/stores/store_host.hpp"

namespace cesium_terrain {

/// Its files keep the calling thread's settings and the working folder, as they are now.
StoreHost gdal_store_host();

}  // namespace cesium_terrain
