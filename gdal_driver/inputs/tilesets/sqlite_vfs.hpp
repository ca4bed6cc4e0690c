#pragma once

namespace cesium_terrain {

/// The name of an SQLite file system that reads, and only reads, GDAL's /vsi paths.
const char* virtual_sqlite_files();

}  // namespace cesium_terrain
