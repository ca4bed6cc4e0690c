// The two GDAL drivers: what they claim, and how they open and create datasets.
#pragma once

namespace cesium_terrain {

/// Adds the CesiumTerrain and TerrainShade drivers to GDAL, unless they are there.
void register_drivers();

/// Moves them ahead of GDAL's own, where plugins stand. Behind those, they would lose MBTiles files
/// and bare URLs.
void put_drivers_first();

}  // namespace cesium_terrain
