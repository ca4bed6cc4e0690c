// What a source's numbers mean: their unit, which way they point, and what they are above.
#pragma once

#include <gdal_priv.h>

#include <memory>
#include <string>

#include "core/tiler/level_encoder.hpp"
#include "gdal_driver/host/vertical_datum.hpp"
#include "gdal_driver/inputs/rasters/sheets.hpp"
#include "gdal_driver/jobs/tile/tile_request.hpp"

namespace cesium_terrain {

struct SourceHeights {
    double unit_m = 1;         ///< Negative for depths.
    std::string vertical_crs;  ///< Empty for the ellipsoid.
    bool is_datum_known = true;
    std::shared_ptr<const VerticalDatum> datum;  ///< Null for the ellipsoid.

    /// Throws, naming the option that settles it, where the source is ambiguous.
    static SourceHeights of(GDALDataset& dem, const Sheets& sheets, const TileRequest& request);

    /// Heights in metres that are above `vertical_crs`, or above the ellipsoid if that is empty.
    static SourceHeights above(std::string vertical_crs);

    /// Moves a level's posts, from the post `first` on, from the datum to the ellipsoid. With a
    /// `sign` of -1, they go the other way.
    void convert(const Tiling& tiling, int level, glm::dvec2 first, GridView<float> heights_m,
                 double sign = 1) const;

    /// Has the settings put what is outside the source on this datum.
    void set_sea_level(TileSettings& settings) const;

    /// If the datum is unknown, a line that says what is at stake around there.
    std::string advice(const LonLatBox& bounds) const;
};

}  // namespace cesium_terrain
