#include "gdal_driver/size_guard.hpp"

#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "gdal_driver/stores/url.hpp"

namespace cesium_terrain {

std::optional<std::string> oversize(int width, int height, int pixel_bytes, const char* remedy) {
    constexpr const char* setting = "CESIUM_TERRAIN_MAX_GIGAPIXELS";
    const double limit = parse_number(CPLGetConfigOption(setting, "")).value_or(20);
    const double gigapixels = double(width) * height / 1e9;
    if (gigapixels <= limit) {
        return std::nullopt;
    }
    return concat("would have ", width, " by ", height, " pixels, or ",
                  std::int64_t(std::ceil(gigapixels * pixel_bytes)), " GB, past the limit of ",
                  limit, " billion pixels; ", remedy, ", or raise ", setting);
}

void SizeGuard::advise(GDALRasterBand& band, int x, int y, int buffer_width, int buffer_height) {
    if (band.GetXSize() < advised_width_) {
        return;
    }
    advised_width_ = band.GetXSize();
    GDALDataset& dataset = *band.GetDataset();
    const int pixel_bytes =
        GDALGetDataTypeSizeBytes(band.GetRasterDataType()) * dataset.GetRasterCount();
    auto refusal = oversize(buffer_width, buffer_height, pixel_bytes, remedy_);
    if (refusal) {
        refusal = concat(without_secrets(dataset.GetDescription()), ": a copy ", *refusal);
    }
    if (refusal && refusal != refusal_) {
        CPLError(CE_Warning, CPLE_AppDefined, "%s", refusal->c_str());
    }
    refusal_ = std::move(refusal);
    x_ = x;
    y_ = y;
}

void SizeGuard::check(GDALRasterBand& band, int x, int y) {
    // A copy to a VRT is announced too, and may be followed by a look at a small overview.
    constexpr double small_pixels = 1e7;
    if (refusal_ && x == x_ && y == y_ &&
        double(band.GetXSize()) * band.GetYSize() > small_pixels) {
        throw Error(*std::exchange(refusal_, std::nullopt));
    }
}

}  // namespace cesium_terrain
