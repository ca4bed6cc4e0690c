// The water mask: 0 on land, 255 on water, and values between along coasts.
#pragma once

#include "gdal_driver/drivers/terrain/surface_band.hpp"

namespace cesium_terrain {

class WaterBand final : public SurfaceBand {
public:
    explicit WaterBand(SurfaceView view) : SurfaceBand(std::move(view), GDT_Byte) {}

private:
    bool interpolates() const override { return false; }
    GDALDataType sample_type(GDALDataType /*buffer_type*/) const override { return GDT_Byte; }

    void sample(const Lattice& lattice, Detail detail, GDALDataType /*type*/, void* values,
                std::ptrdiff_t row_stride) const override {
        sample_water(*view().surface, lattice, detail,
                     {static_cast<std::uint8_t*>(values), int(lattice.easts.size()),
                      int(lattice.souths.size()), row_stride});
    }
};

}  // namespace cesium_terrain
