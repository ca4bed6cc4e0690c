// Reads the posts of a GDAL band as floats, with NaN wherever it has no data.
#pragma once

#include <gdal_priv.h>

#include "core/base/grid.hpp"
#include "core/geo/geometry.hpp"
#include "gdal_driver/inputs/rasters/vrt_sources.hpp"

namespace cesium_terrain {

/// Some of a band's posts, if the whole band had `size` of them.
struct PostWindow {
    glm::ivec2 size;
    glm::ivec2 first;
    GDALRIOResampleAlg shrinking = GRIORA_NearestNeighbour;  ///< Or an average.
    const VrtSources* sources = nullptr;  ///< If given, the gaps between them are nodata.
    bool is_whole_blocks = false;         ///< Then they are read past GDAL's block cache.
};

/// What turns a band's stored values into true ones.
struct BandUnits {
    float nodata = no_value;
    float scale = 1;
    float offset = 0;

    /// Nodata becomes NaN, as do the values that stand for it in DEMs that do not declare it.
    void apply(GridView<float> values) const;
};

/// Reads stored values, with NaN where a mask or an alpha band hides them. The units that it
/// returns, which include the factor `unit`, can be applied while others use the band.
BandUnits read_posts(GDALRasterBand& band, const PostWindow& window, double unit,
                     GridView<float> values);

/// Adds to `totals` the weighted sums of the true values under larger posts, and their weights.
/// `posts` has the posts' corners, in the band's pixels. GDAL's own average would mix in the voids
/// that the band does not declare.
void add_averages(GDALRasterBand& band, const SampleWindow& posts, double unit,
                  const VrtSources* sources, GridView<Vec2> totals);

/// The averages, or NaN where nothing was added.
void finish_averages(const Grid<Vec2>& totals, GridView<float> values);

}  // namespace cesium_terrain
