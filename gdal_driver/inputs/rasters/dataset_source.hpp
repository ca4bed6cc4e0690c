#pragma once

#include <mutex>

#include "core/terrain/source_window.hpp"
#include "gdal_driver/host/map_grid.hpp"
#include "gdal_driver/inputs/rasters/dem_chunks.hpp"
#include "gdal_driver/inputs/rasters/sheets.hpp"

namespace cesium_terrain {

/// Any GDAL raster, in any CRS, under a scene.
class DatasetSource final : public HeightField {
public:
    /// Reads the first `bands` bands, with their scale and offset, times `unit`. The dataset is
    /// used by nobody else.
    DatasetSource(std::shared_ptr<GDALDataset> dataset, int bands, double unit,
                  const MapGrid& scene, GDALRIOResampleAlg shrinking = GRIORA_NearestNeighbour);

    /// `open` gives the dataset anew: for more threads, and for a forked child, which would share
    /// the parent's open files.
    void reopen_with(DemChunks::Open open);

    /// From now on, what lies between a mosaic's sheets is nodata, whatever the band reads there.
    /// `sheets` outlives this.
    void limit_to(const Sheets& sheets) { sheets_ = &sheets; }

    /// False only if the raster has nothing between the samples. Call limit_to() first.
    bool may_have_data(const SampleWindow& window) const;

    SourceWindow source_window(const SampleWindow& window) const override;
    LargeVector<float> heights_at(LargeVector<Vec2> points, const Workers& workers) const override;
    double post_spacing() const override { return post_spacing_; }
    float highest_m() const override;
    Box bounds() const override { return bounds_; }

private:
    /// Call it with the mutex held.
    GDALDataset& own_dataset() const;

    /// What highest_m() returns, found in the way that costs least with this raster.
    float find_highest_m() const;

    /// Where the samples lie in the raster's pixels.
    Grid<Vec2> locate(const SampleWindow& window) const;

    /// The posts from `first` on of the raster shrunk to `size`; NaN outside it and for nodata.
    Grid<float> read(int band_number, glm::ivec2 size, glm::ivec2 first, glm::ivec2 count) const;

    mutable std::shared_ptr<GDALDataset> dataset_;
    const Sheets* sheets_ = nullptr;
    DemChunks::Open reopen_;
    std::unique_ptr<DemChunks> chunks_;
    mutable ForkWatch fork_;
    mutable bool is_inherited_ = false;  ///< Until reopening has succeeded.
    int bands_;
    double unit_;
    GDALRIOResampleAlg shrinking_;
    double pixels_per_turn_ = 0;
    glm::ivec2 size_;
    SharedMapping from_scene_;
    double post_spacing_ = 1;
    Box bounds_;
    mutable std::once_flag measured_;
    mutable float highest_m_ = infinity;
    mutable std::mutex mutex_;  ///< Guards the dataset.
};

/// Level ground without end.
class FlatGround final : public HeightField {
public:
    explicit FlatGround(float height_m) : height_m_(height_m) {}

    SourceWindow source_window(const SampleWindow& window) const override;
    LargeVector<float> heights_at(LargeVector<Vec2> points,
                                  const Workers& /*workers*/) const override {
        return LargeVector<float>(points.size(), height_m_);
    }
    double post_spacing() const override { return infinity; }
    float highest_m() const override { return height_m_; }
    Box bounds() const override { return {}; }  // It casts no shadows.

private:
    float height_m_;
};

}  // namespace cesium_terrain
