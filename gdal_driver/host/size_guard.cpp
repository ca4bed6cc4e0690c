#include "gdal_driver/host/size_guard.hpp"

#include <cmath>
#include <utility>

#include "core/base/error.hpp"
#include "core/stores/url.hpp"
#include "gdal_driver/host/caller.hpp"
#include "gdal_driver/host/errors.hpp"

namespace cesium_terrain {
namespace {

thread_local std::weak_ptr<SizeGuard> guard_at_gate;

}  // namespace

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

void SizeGuard::describe(GDALRasterBand& band) {
    GDALDataset& dataset = *band.GetDataset();
    if (*dataset.GetDescription() != '\0') {  // An overview has no name.
        name_ = without_secrets(dataset.GetDescription());
    }
    pixel_bytes_ = GDALGetDataTypeSizeBytes(band.GetRasterDataType()) * dataset.GetRasterCount();
}

std::optional<std::string> SizeGuard::refusal_for(int width, int height) const {
    const auto excess = oversize(width, height, pixel_bytes_, remedy_);
    return excess ? std::optional(concat(name_, ": a copy ", *excess)) : std::nullopt;
}

void SizeGuard::stand_at_gate() {
    gate_outputs(judge);
    guard_at_gate = weak_from_this();
}

std::optional<std::string> SizeGuard::judge(const PlannedOutput& output) {
    // gdalwarp goes through a VRT to a format that can only be copied to.
    if (output.is_virtual && !output.is_copy) {
        return std::nullopt;
    }
    const auto guard = std::exchange(guard_at_gate, {}).lock();
    if (!guard) {
        return std::nullopt;
    }
    const auto refusal = guard->refusal_for(output.width, output.height);
    const bool was_announced = refusal && refusal == guard->refusal_;
    if (was_announced) {
        guard->refusal_.reset();
    }
    const bool is_its_copy = was_announced || (guard->is_warped_ && is_called_by_warp());
    return is_its_copy && !output.is_virtual ? refusal : std::nullopt;
}

void SizeGuard::watch_for_warp(GDALRasterBand& band) {
    guarded(false, [&] {
        if (is_called_by_warp()) {
            describe(band);
            is_warped_ = true;
            stand_at_gate();
        }
        return true;
    });
}

void SizeGuard::advise(GDALRasterBand& band, int x, int y, int buffer_width, int buffer_height) {
    if (band.GetXSize() < advised_width_) {
        return;
    }
    advised_width_ = band.GetXSize();
    describe(band);
    auto refusal = refusal_for(buffer_width, buffer_height);
    if (refusal) {
        stand_at_gate();
    }
    if (refusal && refusal != refusal_) {
        CPLError(CE_Warning, CPLE_AppDefined, "%s", refusal->c_str());
    }
    refusal_ = std::move(refusal);
    x_ = x;
    y_ = y;
}

void SizeGuard::check(GDALRasterBand& band, int x, int y) {
    is_warped_ = false;
    // A copy to a VRT is announced too, and may be followed by a look at a small overview.
    constexpr double small_pixels = 1e7;
    if (refusal_ && x == x_ && y == y_ &&
        double(band.GetXSize()) * band.GetYSize() > small_pixels) {
        throw Error(*std::exchange(refusal_, std::nullopt));
    }
}

}  // namespace cesium_terrain
