// What a source's numbers mean: their unit, which way they point, and what they are above.
#pragma once

#include <map>

#include "gdal_driver/host/vertical_datum.hpp"
#include "gdal_driver/inputs/rasters/vrt_sources.hpp"
#include "gdal_driver/jobs/tile/tile_request.hpp"

namespace cesium_terrain {

/// Opens each vertical datum once. Safe to use from several threads.
class Datums {
public:
    /// Null for the empty text, which is the ellipsoid.
    std::shared_ptr<const VerticalDatum> operator()(const std::string& vertical_crs);

private:
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<const VerticalDatum>> opened_;
};

struct SourceHeights {
    double unit_m = 1;         ///< Negative for depths.
    std::string vertical_crs;  ///< Empty for the ellipsoid.
    bool is_datum_known = true;
    std::shared_ptr<const VerticalDatum> datum;  ///< Null for the ellipsoid.

    /// Throws, naming the option that settles it, where the source is ambiguous. `given` overrides
    /// what the source says, and `usual` holds where it says nothing.
    static SourceHeights of(GDALDataset& dem, const VrtSources& sources, const HeightOptions& given,
                            const HeightOptions& usual, Datums& datums);

    bool is_above_ellipsoid() const { return is_datum_known && !datum; }

    /// Puts what is outside the source on this datum.
    void set_sea_level(TileSettings& settings) const;
};

/// Moves samples of a level's posts from a datum, which may be null, to the ellipsoid. A `sign` of
/// -1 moves them back.
void shift_posts(const VerticalDatum* datum, const Tiling& tiling, int level,
                 const SampleWindow& window, GridView<float> heights_m, double sign = 1);

/// Says how far the geoid is from the ellipsoid there, which is how wrong the heights may be.
std::string unknown_datum_warning(const std::string& subject, const LonLatBox& bounds);

}  // namespace cesium_terrain
