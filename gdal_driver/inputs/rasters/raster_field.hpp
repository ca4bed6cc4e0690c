// The height field of a DEM: any GDAL raster, in any CRS. It also serves for masks and images.
#pragma once

#include "gdal_driver/inputs/rasters/dem_chunks.hpp"
#include "gdal_driver/inputs/rasters/gridded_field.hpp"
#include "gdal_driver/inputs/rasters/vrt_sources.hpp"

namespace cesium_terrain {

struct RasterReading {
    int band_count = 1;
    double unit = 1;  ///< What values are multiplied by, after their band's scale and offset.
    GDALRIOResampleAlg shrinking = GRIORA_NearestNeighbour;  ///< Or GRIORA_Average.
    const VrtSources* sources = nullptr;  ///< If given, the gaps between them are nodata.
};

class RasterField : public GriddedField {
public:
    /// Nobody else uses the dataset while the field is being asked.
    RasterField(std::shared_ptr<GDALDataset> dataset, const MapGrid& scene,
                const RasterReading& reading = {});

    /// `open` gives the dataset anew: for more threads, and for a forked child, which would share
    /// the parent's open files.
    void reopen_with(DemChunks::Open open, const Context& context);

private:
    void read_inside(int band, glm::ivec2 shrunk_size, glm::ivec2 first,
                     GridView<float> posts) const override;
    std::optional<double> pixels_per_post_in(const Box& pixels) const override;
    float find_highest_m() const override;

    /// Call it with the mutex held.
    GDALDataset& own_dataset() const;

    mutable std::mutex mutex_;  ///< Guards the dataset.
    mutable std::shared_ptr<GDALDataset> dataset_;
    RasterReading reading_;
    DemChunks::Open reopen_;
    std::unique_ptr<DemChunks> chunks_;
    mutable ForkWatch fork_;
    mutable bool is_inherited_ = false;  ///< From a fork until reopening has succeeded.
};

}  // namespace cesium_terrain
