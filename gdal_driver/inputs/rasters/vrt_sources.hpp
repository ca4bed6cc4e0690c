// What lies behind a VRT. gdal_translate wraps its source in one for any of its options, and a
// mosaic is one. Neither tells by itself where it has nothing, or what it was made from.
#pragma once

#include <gdal_priv.h>

#include <vector>

#include "core/geo/geometry.hpp"

namespace cesium_terrain {

/// The rectangles that a raster's first band is made of.
class VrtSources {
public:
    /// `dem` outlives this.
    explicit VrtSources(GDALDataset& dem);

    /// The dataset behind any VRTs that have a single source, or else the raster itself.
    GDALDataset& innermost() const { return *innermost_; }

    /// Whether the raster is a window of innermost(), with its pixels, values and place.
    bool is_plain_window() const { return is_plain_window_; }

    /// False only if there is nothing in this box of pixels.
    bool may_have_data(const Box& pixels) const;

    /// Writes NaN where no source lies. The values are at `samples`, in the raster's pixels.
    void hide_gaps(const SampleWindow& samples, GridView<float> values) const;

private:
    bool step_inward(const CPLXMLNode& source);
    Box to_outer(const Box& inner) const;

    GDALDataset* innermost_;
    GDALRasterBand* band_;
    std::vector<GDALDatasetUniquePtr> reopened_;
    Vec2 origin_{0};  ///< Of the innermost raster, in the outermost one's pixels.
    Vec2 scale_{1};
    bool is_plain_window_ = true;
    bool is_mosaic_ = false;
    std::vector<Box> boxes_;
};

}  // namespace cesium_terrain
