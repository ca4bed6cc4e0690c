#include "gdal_driver/inputs/rasters/raster_field.hpp"

#include <map>

#include "gdal_driver/inputs/rasters/band_posts.hpp"

namespace cesium_terrain {
namespace {

bool is_off_earth(const OGRSpatialReference& crs) {
    return !crs.IsEmpty() && std::abs(crs.GetSemiMajor() / earth_radius_m - 1) > 0.01;
}

}  // namespace

RasterField::RasterField(std::shared_ptr<GDALDataset> dataset, const MapGrid& scene,
                         const RasterReading& reading)
    : GriddedField(MapGrid::of(*dataset), scene, reading.band_count),
      dataset_(std::move(dataset)),
      reading_(reading) {}

void RasterField::reopen_with(DemChunks::Open open, const Context& context) {
    reopen_ = std::move(open);
    const auto lend = [this](const auto& work) {
        const std::lock_guard lock(mutex_);
        work(own_dataset());
    };
    if (reading_.band_count == 1 && reading_.sources == nullptr) {
        chunks_ = DemChunks::of(*dataset_, reading_.unit, reopen_, lend, context);
    }
}

GDALDataset& RasterField::own_dataset() const {
    is_inherited_ = (reopen_ && fork_.has_forked()) || is_inherited_;
    if (is_inherited_) {
        std::shared_ptr<GDALDataset> own = reopen_();
        // Never closed, since even that would move the parent's position in the file.
        static_cast<void>(new std::shared_ptr(std::exchange(dataset_, std::move(own))));
        is_inherited_ = false;
    }
    return *dataset_;
}

std::optional<double> RasterField::pixels_per_post_in(const Box& pixels) const {
    const std::lock_guard lock(mutex_);
    const bool may_have_data = reading_.sources != nullptr
                                   ? reading_.sources->may_have_data(pixels)
                                   : pixels.overlaps_in_plan({Vec3(0), Vec3(size(), 0)});
    return may_have_data ? std::optional(1.0) : std::nullopt;
}

void RasterField::read_inside(int band, glm::ivec2 shrunk_size, glm::ivec2 first,
                              GridView<float> posts) const {
    if (chunks_ && shrunk_size == size()) {
        return chunks_->read(first, posts);
    }
    std::unique_lock lock(mutex_);
    const BandUnits units = read_posts(*own_dataset().GetRasterBand(band),
                                       {shrunk_size, first, reading_.shrinking, reading_.sources},
                                       reading_.unit, posts);
    lock.unlock();
    units.apply(posts);
}

float RasterField::find_highest_m() const {
    std::unique_lock lock(mutex_);
    GDALRasterBand& band = *own_dataset().GetRasterBand(1);
    const auto in_metres = [&](double value) {
        return float((value * band.GetScale() + band.GetOffset()) * reading_.unit);
    };
    // With overviews, far ground is cheap to look at, so rays can go on to the raster's edge.
    if (band.GetOverviewCount() > 0) {
        return infinity;
    }
    // Without them, one pass over the raster pays, unless it is too large to be read whole.
    if (constexpr double most_posts = 1 << 28; double(size().x) * size().y > most_posts) {
        int is_stored = 0;
        const double stored = band.GetMaximum(&is_stored);
        return is_off_earth(MapGrid::of(*dataset_).crs)
                   ? infinity
                   : std::max(above_earths_summits_m, is_stored != 0 ? 2 * in_metres(stored) : 0);
    }
    if (chunks_) {
        lock.unlock();
        return chunks_->highest_m();
    }
    std::array<double, 2> range{};
    return band.ComputeRasterMinMax(FALSE, range.data()) == CE_None
               ? std::max(in_metres(range[0]), in_metres(range[1]))
               : infinity;
}

}  // namespace cesium_terrain
