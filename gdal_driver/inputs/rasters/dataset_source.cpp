#include "gdal_driver/inputs/rasters/dataset_source.hpp"

#include <glm/exponential.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/inputs/rasters/band_posts.hpp"
#include "gdal_driver/inputs/tilesets/tileset_dataset.hpp"

namespace cesium_terrain {
namespace {

/// Past this, a source window is read coarser. It happens only where a projection tears.
constexpr double longest_excerpt = 4096;

constexpr float above_earths_summits_m = 9000;

bool is_off_earth(const OGRSpatialReference& crs) {
    return !crs.IsEmpty() && std::abs(crs.GetSemiMajor() / earth_radius_m - 1) > 0.01;
}

/// The least distance between neighbouring nodes along each of the raster's axes, in posts.
Vec2 posts_between(const Grid<Vec2>& nodes) {
    Vec2 least(infinity);
    for (int y = 0; y + 1 < nodes.height(); y += 4) {
        for (int x = 0; x + 1 < nodes.width(); x += 4) {
            const Vec2 across = nodes.at(x + 1, y) - nodes.at(x, y);
            const Vec2 down = nodes.at(x, y + 1) - nodes.at(x, y);
            const Vec2 apart = glm::sqrt(across * across + down * down);
            least = {std::fmin(least.x, apart.x), std::fmin(least.y, apart.y)};
        }
    }
    return std::isfinite(least.x + least.y) ? least : Vec2(1);
}

/// The last column and row of nodes lie past the samples, and perhaps past a tear at the window's
/// edge, so they are made to go on from those before.
void mirror_last_nodes(Grid<Vec2>& nodes) {
    const int right = nodes.width() - 1;
    const int bottom = nodes.height() - 1;
    for (int y = 0; y <= bottom && right > 1; ++y) {
        nodes.at(right, y) = 2.0 * nodes.at(right - 1, y) - nodes.at(right - 2, y);
    }
    for (int x = 0; x <= right && bottom > 1; ++x) {
        nodes.at(x, bottom) = 2.0 * nodes.at(x, bottom - 1) - nodes.at(x, bottom - 2);
    }
}

/// A box in the scene's pixels, at the scene's own longitudes. One that straddles their far end
/// goes all around.
Box on_turn_of(const MapGrid& scene, Box box) {
    const double turn = scene.pixels_per_turn();
    const double middle = scene.centre_pixel().x;
    box = scene.on_own_turn(box);
    if (turn > 0 && std::max(middle - box.low.x, box.high.x - middle) > turn / 2) {
        box.add(Vec3(middle - turn / 2, box.low.y, 0));
        box.add(Vec3(middle + turn / 2, box.low.y, 0));
    }
    return box;
}

/// For each square of a raster that has any of the places, row by row, their runs in it.
std::vector<std::vector<std::span<const Vec2>>> runs_by_chunk(std::span<const Vec2> places,
                                                              Vec2 size) {
    constexpr int chunk_side = 256;
    constexpr std::pair outside(-1, -1);
    const auto chunk_of = [&](Vec2 p) {
        const bool is_inside = p.x >= 0 && p.y >= 0 && p.x < size.x && p.y < size.y;
        return is_inside ? std::pair(int(p.y) / chunk_side, int(p.x) / chunk_side) : outside;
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

DatasetSource::DatasetSource(std::shared_ptr<GDALDataset> dataset, int bands, double unit,
                             const MapGrid& scene, GDALRIOResampleAlg shrinking)
    : dataset_(std::move(dataset)),
      bands_(bands),
      unit_(unit),
      shrinking_(shrinking),
      size_(dataset_->GetRasterXSize(), dataset_->GetRasterYSize()),
      from_scene_(scene, MapGrid::of(*dataset_)) {
    const MapGrid own = MapGrid::of(*dataset_);
    pixels_per_turn_ = own.pixels_per_turn();
    // A raster that does not survive the trip into the scene's CRS and back may be anywhere in it.
    std::vector<Vec2> points = own.spread();
    GridMapping(own, scene).apply(points);
    bounds_ = box_of(points);
    from_scene_.apply(points);
    const auto is_back = [this](Vec2 a, Vec2 b) { return is_same_pixel(a, b, pixels_per_turn_); };
    const Vec3 margin = std::equal(points.begin(), points.end(), own.spread().begin(), is_back)
                            ? bounds_.size() * 0.01
                            : Vec3(1e9);
    bounds_ = bounds_.empty() ? Box{-margin, margin}
                              : on_turn_of(scene, {bounds_.low - margin, bounds_.high + margin});

    // Measured at the middle of the raster or, if that is off the scene's CRS, of the scene.
    std::array steps = {own.centre_pixel(), own.centre_pixel() + Vec2(1, 0),
                        own.centre_pixel() + Vec2(0, 1)};
    if (margin.x < 1e9) {
        GridMapping(own, scene).apply(steps);
        for (Vec2& step : steps) {
            step.x = turned_towards(step.x, steps[0].x, scene.pixels_per_turn());
        }
        post_spacing_ =
            std::min(glm::distance(steps[0], steps[1]), glm::distance(steps[0], steps[2]));
    } else {
        const Vec2 posts = posts_between(locate({scene.centre_pixel(), Vec2(1), 2, 2}));
        post_spacing_ = 1 / std::max(posts.x, posts.y);
    }
}

void DatasetSource::reopen_with(DemChunks::Open open) {
    reopen_ = std::move(open);
    const auto lend = [this](const auto& work) {
        const std::lock_guard lock(mutex_);
        work(own_dataset());
    };
    chunks_ = bands_ == 1 ? DemChunks::of(*dataset_, unit_, reopen_, lend) : nullptr;
}

GDALDataset& DatasetSource::own_dataset() const {
    is_inherited_ = (reopen_ && fork_.has_forked()) || is_inherited_;
    if (is_inherited_) {
        std::shared_ptr<GDALDataset> own = reopen_();
        // Never closed, since even that would move the parent's position in the file.
        static_cast<void>(new std::shared_ptr(std::exchange(dataset_, std::move(own))));
        is_inherited_ = false;
    }
    return *dataset_;
}

Grid<Vec2> DatasetSource::locate(const SampleWindow& window) const {
    Grid<Vec2> places = window.places();
    const std::span all(places.data(), places.size());
    from_scene_.apply(all);
    // The window goes as a whole to the turn where the raster is, so that no seam runs through it.
    if (const double middle = places.at(window.width / 2, window.height / 2).x;
        pixels_per_turn_ > 0 && std::isfinite(middle)) {
        if (!from_scene_.is_affine()) {
            for (Vec2& place : all) {
                place.x = turned_towards(place.x, middle, pixels_per_turn_);
            }
        }
        const double centre = box_of(all).centre().x;
        const bool starts_on_raster = all.front().x >= 0 && all.front().x < size_.x - 1;
        const double shift =
            starts_on_raster ? 0 : turned_towards(centre, size_.x / 2.0, pixels_per_turn_) - centre;
        for (Vec2& place : all) {
            place.x += shift;
        }
    }
    return places;
}

bool DatasetSource::may_have_data(const SampleWindow& window) const {
    const Grid<Vec2> places = locate(window);
    if (std::any_of(places.begin(), places.end(), [](const Vec2& p) { return std::isnan(p.x); })) {
        return true;
    }
    const Box box = box_of({places.data(), places.size()});
    const Vec3 margin = box.size() / 16.0 + 2.0;
    const std::lock_guard lock(mutex_);
    return sheets_->may_have_data({box.low - margin, box.high + margin});
}

SourceWindow DatasetSource::source_window(const SampleWindow& window) const {
    SourceWindow source_window;
    source_window.nodes = locate(source_window.nodes_of(window));
    if (!from_scene_.is_affine() && source_window.is_torn()) {
        source_window.node_spacing = 1;
        source_window.nodes = locate(source_window.nodes_of(window));
        mirror_last_nodes(source_window.nodes);
    }
    const std::span nodes(source_window.nodes.data(), source_window.nodes.size());
    const Box box = box_of(nodes);
    if (!box.overlaps_in_plan({Vec3(-1e-3), Vec3(Vec2(size_) + 1e-3, 0)})) {
        return source_window;
    }
    // A raster that circles the globe goes on past its own seam, where it may have a post twice.
    const Vec2 beyond(pixels_per_turn_ > 0 && size_.x > pixels_per_turn_ - 0.01 ? size_.x : 0, 0);
    const Vec2 low = glm::max(Vec2(box.low), -beyond);
    const Vec2 high = glm::min(Vec2(box.high), Vec2(size_) + beyond);
    // Shrinking by powers of two meets the raster's overviews, if it has any.
    const Vec2 wanted =
        glm::max(posts_between(source_window.nodes) / double(source_window.node_spacing), 1.0);
    const Vec2 posts_per_sample = glm::max(wanted, 2.0 * (high - low) / longest_excerpt);
    source_window.is_thinned = glm::any(glm::greaterThan(posts_per_sample, 2.0 * wanted)) &&
                               std::max(wanted.x, wanted.y) < 2;
    const Vec2 factor = glm::exp2(glm::floor(glm::log2(posts_per_sample * 1.01)));
    const glm::ivec2 size = glm::ceil(Vec2(size_) / factor);
    const Vec2 scale = Vec2(size) / Vec2(size_);

    const glm::ivec2 first = glm::ivec2(glm::floor(low * scale - 0.5)) - SourceWindow::margin;
    const glm::ivec2 count =
        glm::ivec2(glm::ceil(high * scale - 0.5)) + SourceWindow::margin + 1 - first;
    for (Vec2& node : nodes) {
        node = node * scale - 0.5 - Vec2(first);
    }
    for (int band = 1; band <= bands_; ++band) {
        Grid<float>& posts = source_window.bands.emplace_back(read(band, size, first, count));
        const auto posts_per_turn = int(std::lround(beyond.x > 0 ? pixels_per_turn_ * scale.x : 0));
        for (const int turn : {-posts_per_turn, posts_per_turn}) {
            if (turn != 0 && (turn > 0 ? first.x < 0 : first.x + count.x > size.x)) {
                const Grid<float> more = read(band, size, first + glm::ivec2(turn, 0), count);
                std::transform(
                    posts.begin(), posts.end(), more.begin(), posts.begin(),
                    [](float own, float other) { return std::isnan(own) ? other : own; });
            }
        }
    }
    return source_window;
}

Grid<float> DatasetSource::read(int band_number, glm::ivec2 size, glm::ivec2 first,
                                glm::ivec2 count) const {
    auto posts = Grid<float>::unfilled(count.x, count.y);
    const glm::ivec2 begin = glm::max(first, 0);
    const glm::ivec2 end = glm::min(first + count, size);
    if (end - begin != count) {
        posts.view().fill(no_value);
    }
    if (begin.x >= end.x || begin.y >= end.y) {
        return posts;
    }
    const GridView<float> inside =
        posts.view().part(begin.x - first.x, begin.y - first.y, end.x - begin.x, end.y - begin.y);
    if (chunks_ && size == size_) {
        chunks_->read(begin, inside);
        return posts;
    }
    std::unique_lock lock(mutex_);
    const BandUnits units = read_posts(*own_dataset().GetRasterBand(band_number),
                                       {size, begin, shrinking_, sheets_}, unit_, inside);
    lock.unlock();
    units.apply(inside);
    return posts;
}

LargeVector<float> DatasetSource::heights_at(LargeVector<Vec2> points,
                                             const Workers& workers) const {
    workers.for_each_run(std::span(points), [this](std::span<Vec2> run) {
        from_scene_.apply(run);
        for (Vec2& place : run) {
            place.x = turned_towards(place.x, size_.x / 2.0, pixels_per_turn_);
        }
    });
    const std::vector<std::vector<std::span<const Vec2>>> chunks = runs_by_chunk(points, size_);
    LargeVector<float> heights_m(points.size(), no_value);
    // Threads take the chunks in turn, so that they share the rows that GDAL has just read.
    workers.for_each_in_turn(chunks.size(), [&](std::size_t chunk) {
        Box box;
        for (const std::span<const Vec2> run : chunks[chunk]) {
            box.add(box_of(run));
        }
        const glm::ivec2 first = glm::ivec2(box.low) - 1;
        const Grid<float> posts = read(1, size_, first, glm::ivec2(box.high) + 2 - first);
        for (const std::span<const Vec2> run : chunks[chunk]) {
            std::transform(
                run.begin(), run.end(), heights_m.begin() + (run.data() - points.data()),
                [&](Vec2 place) { return height_between(posts, place - 0.5 - Vec2(first)); });
        }
    });
    return heights_m;
}

float DatasetSource::highest_m() const {
    std::call_once(measured_, [this] {
        const ErrorTrap failures_show_when_drawing;
        highest_m_ = guarded(infinity, [this] { return find_highest_m(); });
    });
    return highest_m_;
}

float DatasetSource::find_highest_m() const {
    std::unique_lock lock(mutex_);
    GDALRasterBand& band = *own_dataset().GetRasterBand(1);
    const auto in_metres = [&](double value) {
        return float((value * band.GetScale() + band.GetOffset()) * unit_);
    };
    // Each further stretch of a ray may cost a tileset a request, so its overview must tell.
    if (dynamic_cast<const TilesetDataset*>(dataset_.get()) != nullptr) {
        constexpr double glance_side = 128;
        const int shrinking = int(std::ceil(std::max(size_.x, size_.y) / glance_side));
        const glm::ivec2 size = (size_ - 1) / shrinking + 1;
        lock.unlock();
        float seen_m = 0;
        for (const float height_m : read(1, size, {0, 0}, size)) {
            seen_m = std::fmax(seen_m, height_m);
        }
        return std::max(above_earths_summits_m, 2 * seen_m);
    }
    // With overviews, far ground is cheap to look at, so rays can go on to the raster's edge.
    if (band.GetOverviewCount() > 0) {
        return infinity;
    }
    // Without, one pass saves several, unless the raster is too large to be read at all.
    if (constexpr double most_posts = 1 << 28; double(size_.x) * size_.y > most_posts) {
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

SourceWindow FlatGround::source_window(const SampleWindow& window) const {
    constexpr int side = 2 * SourceWindow::margin + 1;
    const SampleWindow nodes = SourceWindow().nodes_of(window);
    return {{Grid<float>(side, side, height_m_)},
            {nodes.width, nodes.height, Vec2(SourceWindow::margin)}};
}

}  // namespace cesium_terrain
