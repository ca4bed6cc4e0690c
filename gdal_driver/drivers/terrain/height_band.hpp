// The band of a tileset's heights, in metres.
#pragma once

#include <string>

#include "gdal_driver/drivers/terrain/surface_band.hpp"

namespace cesium_terrain {

class HeightBand final : public SurfaceBand {
public:
    static constexpr double nodata = -32768;

    explicit HeightBand(const SurfaceView& view);

    double GetNoDataValue(int* success) override;
    const char* GetUnitType() override { return "m"; }
    const char* GetMetadataItem(const char* name, const char* domain) override;

#if HAS_INTERPOLATE_AT_POINT
    CPLErr InterpolateAtPoint(double pixel, double line, GDALRIOResampleAlg resampling,
                              double* real, double* imaginary) const override;
#endif

private:
    bool interpolates() const override {
        return true;
    }
    GDALDataType sample_type(GDALDataType buffer_type) const override;
    void sample(const Lattice& lattice, Detail detail, GDALDataType type, void* values,
                std::ptrdiff_t row_stride) const override;

    template <class Real>
    void sample_as(const Lattice& lattice, Detail detail, Real* values,
                   std::ptrdiff_t row_stride) const;
    const char* location_info(std::string_view pixel_name);

    Extent posts_;  ///< The outermost, as places on the raster.
    std::unordered_map<TileKey, std::string, TileKeyHash> location_infos_;
};

}  // namespace cesium_terrain
