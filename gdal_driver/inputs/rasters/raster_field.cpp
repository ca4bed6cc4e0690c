#include "gdal_driver/inputs/rasters/raster_field.hpp"

#include <map>

#include "gdal_driver/inputs/rasters/band_posts.hpp"

namespace cesium_terrain {
namespace {

bool is_off_earth(const OGRSpatialReference& crs) {
    return !crs.IsEmpty() && std::abs(crs.GetSemiMajor() / earth_radius_m - 1) > 0.01;
}

/// Groups places by the square of the raster that they lie in, row by row. Each group is a list of
/// runs of consecutive places. NaN is left out.
std::vector<std::vector<std::span<const Vec2>>> runs_by_chunk(std::span<const Vec2> places) {
    constexpr int chunk_side = 256;
    constexpr std::pair outside(-1, -1);
    const auto chunk_of = [&](Vec2 p) {
        return std::isnan(p.x) ? outside : std::pair(int(p.y) / chunk_side, int(p.x) / chunk_side);
    };
    std::map<std::pair<int, int>, std::vector<std::span<const Vec2>>> chunks;
    for (auto begin = places.begin(); begin != places.end();) {
        const auto chunk = chunk_of(*begin);
        const auto end =
            std::find_if(begin, places.end(), [&](Vec2 p) { return chunk_of(p) != chunk; });
        chunks[chunk].emplace_back(begin, end);
        begin = end;
    }
    chunks.erase(outside);
    std::vector<std::vector<std::span<const Vec2>>> in_order;
    in_order.reserve(chunks.size());
    for (auto& [chunk, runs] : chunks) {
        in_order.push_back(std::move(runs));
    }
    return in_order;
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

void RasterField::to_cells(std::span<Vec2> points) const {
    to_pixels(points);
    std::ranges::for_each(points, [](Vec2& pixel) { pixel -= 0.5; });
}

LargeVector<double> RasterField::precise_heights_at(LargeVector<Vec2> points,
                                                    const Workers& workers) const {
    workers.for_each_run(std::span(points), [this](std::span<Vec2> run) { to_pixels(run); });
    const std::vector<std::vector<std::span<const Vec2>>> chunks = runs_by_chunk(points);
    LargeVector<double> heights_m(points.size(), no_value);
    // Threads take the chunks in turn, so that they share the rows that GDAL has just read.
    workers.for_each_in_turn(chunks.size(), [&](std::size_t chunk) {
        Box box;
        for (const std::span<const Vec2> run : chunks[chunk]) {
            box.add(box_of(run));
        }
        const glm::ivec2 first = glm::ivec2(box.low) - 1;
        const Grid<float> posts = read(1, size(), first, glm::ivec2(box.high) + 2 - first);
        for (const std::span<const Vec2> run : chunks[chunk]) {
            std::ranges::transform(
                run, heights_m.begin() + (run.data() - points.data()),
                [&](Vec2 place) { return height_between(posts, place - 0.5 - Vec2(first)); });
        }
    });
    return heights_m;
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
