// Where a DEM lies on the globe, and how fine it is.
#pragma once

#include <map>

#include "core/geo/tiling.hpp"
#include "gdal_driver/host/map_grid.hpp"

namespace cesium_terrain {

struct DemExtent {
    LonLatBox bounds;    ///< West is greater than east if the DEM crosses the antimeridian.
    int level = 0;       ///< The first whose posts are as close together as its pixels.
    double pixel_m = 0;  ///< The shorter side of a pixel, as the CRS counts it.
};

/// Measures many DEMs, and works out the way from each CRS to the globe only once. Safe to use from
/// several threads.
class DemExtents {
public:
    explicit DemExtents(const Tiling& tiling) : tiling_(tiling) {}

    const Tiling& tiling() const { return tiling_; }

    /// `definition` is that of the grid's CRS. Throws if the DEM has no place on Earth.
    DemExtent of(const MapGrid& grid, const std::string& definition);

private:
    Tiling tiling_;
    std::mutex mutex_;
    std::map<std::string, SharedMapping> to_degrees_;
};

}  // namespace cesium_terrain
