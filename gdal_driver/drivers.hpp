#pragma once

namespace cesium_terrain {

/// Adds the CesiumTerrain and TerrainShade drivers to GDAL, unless they are there.
void register_drivers();

}  // namespace cesium_terrain
