#pragma once

namespace cesium_terrain {

/// Adds the CesiumTerrain driver to GDAL, unless it is there.
void register_terrain_driver();

}  // namespace cesium_terrain
