// The level, extent and CRS of the raster that a tileset opens as.
#pragma once

#include <ogr_spatialref.h>

#include "core/terrain/raster_frame.hpp"
#include "gdal_driver/inputs/tilesets/tileset.hpp"

namespace cesium_terrain {

struct RasterChoice {
    int level = 0;
    Extent extent;
    bool depends_on_version = false;  ///< GRID_VERSION was not given, and may matter.
};

/// What the options say, or else the tileset's data on the deepest level that GDAL can address.
RasterChoice choose_raster(const Tileset& tileset, const TileOptions& options);

/// Returns `level`, or throws if the tileset has no such level.
int checked_level(const Surface& surface, int level);

/// The tiling's CRS. For a raster that runs past 180 degrees, it is one with the same coordinates
/// into which GDAL transforms both sides without a jump.
OGRSpatialReference crs_of(const RasterFrame& frame);

}  // namespace cesium_terrain
