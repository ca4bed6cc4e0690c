// What a source's numbers mean: their unit, which way they point, and what they are above.
#pragma once

#include "gdal_driver/host/vertical_datum.hpp"
#include "gdal_driver/inputs/rasters/vrt_sources.hpp"
#include "gdal_driver/jobs/tile/tile_request.hpp"

namespace cesium_terrain {

struct SourceHeights {
    double unit_m = 1;         ///< Negative for depths.
    std::string vertical_crs;  ///< Empty for the ellipsoid.
    bool is_datum_known = true;
    std::shared_ptr<const VerticalDatum> datum;  ///< Null for the ellipsoid.

    /// Throws, naming the option that settles it, where the source is ambiguous.
    static SourceHeights of(GDALDataset& dem, const VrtSources& sources,
                            const TileRequest& request);

    /// Heights in metres that are above `vertical_crs`, or above the ellipsoid if that is empty.
    static SourceHeights above(std::string vertical_crs);

    /// Sets how the posts reach the ellipsoid, and puts what is outside the source on this datum.
    /// Heights that arrive above the ellipsoid are first moved to `read_above`, unless it is null.
    void apply_to(TileSettings& settings,
                  std::shared_ptr<const VerticalDatum> read_above = {}) const;
};

/// Says how far the geoid is from the ellipsoid there, which is how wrong the heights may be.
std::string unknown_datum_warning(const LonLatBox& bounds);

}  // namespace cesium_terrain
