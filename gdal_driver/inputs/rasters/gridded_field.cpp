#include "gdal_driver/inputs/rasters/gridded_field.hpp"

#include <glm/exponential.hpp>

#include <map>

#include "gdal_driver/host/errors.hpp"

namespace cesium_terrain {
namespace {

/// A source window with a longer side is thinned. That happens only across a projection's cut.
constexpr double longest_window_side = 4096;

/// Whether a projection jumps, or bends too sharply, to blend between the nodes.
bool is_torn(const Grid<Vec2>& nodes) {
    const auto jumps = [](Vec2 first, Vec2 second, Vec2 third) {
        const Vec2 step = second - first;
        return glm::distance(step, third - second) > 1 + glm::length(step) / 4;
    };
    for (int y = 0; y < nodes.height(); ++y) {
        for (int x = 0; x < nodes.width(); ++x) {
            if ((x >= 2 && jumps(nodes.at(x - 2, y), nodes.at(x - 1, y), nodes.at(x, y))) ||
                (y >= 2 && jumps(nodes.at(x, y - 2), nodes.at(x, y - 1), nodes.at(x, y)))) {
                return true;
            }
        }
    }
    return false;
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

GriddedField::GriddedField(const MapGrid& own, const MapGrid& scene, int band_count)
    : band_count_(band_count),
      size_(own.width, own.height),
      pixels_per_turn_(own.pixels_per_turn()),
      from_scene_(scene, own) {
    const GridMapping to_scene(own, scene);
    // A raster that does not survive the trip into the scene's CRS and back may be anywhere in it.
    std::vector<Vec2> points = own.spread();
    to_scene.apply(points);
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
        to_scene.apply(steps);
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

float GriddedField::highest_m() const {
    std::call_once(measured_, [this] {
        const ErrorTrap failures_show_when_drawing;
        highest_m_ = guarded(infinity, [this] { return find_highest_m(); });
    });
    return highest_m_;
}

void GriddedField::to_pixels(std::span<Vec2> points) const {
    constexpr double rounding = 1e-6;
    from_scene_.apply(points);
    for (Vec2& point : points) {
        point.x = turned_towards(point.x, size_.x / 2.0, pixels_per_turn_);
        const Vec2 inside = glm::clamp(point, Vec2(0), Vec2(size_));
        const Vec2 off = glm::abs(point - inside);
        point = off.x + off.y < rounding ? inside : Vec2(no_value);
    }
}

Grid<Vec2> GriddedField::locate(const SampleWindow& window) const {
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

std::optional<double> GriddedField::post_spacing_in(const SampleWindow& area) const {
    const Grid<Vec2> places = locate(area);
    if (std::ranges::any_of(places, [](const Vec2& p) { return std::isnan(p.x); })) {
        return post_spacing_;
    }
    const Box box = box_of({places.data(), places.size()});
    const Vec3 margin = box.size() / 16.0 + 2.0;
    const auto pixels = pixels_per_post_in({box.low - margin, box.high + margin});
    return pixels ? std::optional(*pixels * post_spacing_) : std::nullopt;
}

SourceWindow GriddedField::source_window(const SampleWindow& window) const {
    SourceWindow source_window;
    source_window.nodes = locate(source_window.nodes_of(window));
    if (!from_scene_.is_affine() && is_torn(source_window.nodes)) {
        source_window.node_spacing = 1;
        source_window.nodes = locate(source_window.nodes_of(window));
        mirror_last_nodes(source_window.nodes);
    }
    const std::span nodes(source_window.nodes.data(), source_window.nodes.size());
    const Box box = box_of(nodes);
    if (!box.overlaps_in_plan({Vec3(-1e-3), Vec3(Vec2(size_) + 1e-3, 0)})) {
        return source_window;
    }
    const Vec2 beyond(circles_globe() ? size_.x : 0, 0);
    const Vec2 low = glm::max(Vec2(box.low), -beyond);
    const Vec2 high = glm::min(Vec2(box.high), Vec2(size_) + beyond);
    // Shrinking by powers of two meets the raster's overviews, if it has any.
    const Vec2 wanted =
        glm::max(posts_between(source_window.nodes) / double(source_window.node_spacing), 1.0);
    const Vec2 posts_per_sample = glm::max(wanted, 2.0 * (high - low) / longest_window_side);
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
    source_window.first_post = size == size_ ? std::optional(first) : std::nullopt;
    for (int band = 1; band <= band_count_; ++band) {
        source_window.bands.push_back(read(band, size, first, count));
    }
    return source_window;
}

void GriddedField::to_cells(std::span<Vec2> points) const {
    to_pixels(points);
    std::ranges::for_each(points, [](Vec2& pixel) { pixel -= 0.5; });
}

LargeVector<double> GriddedField::precise_heights_at(LargeVector<Vec2> points,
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

Grid<float> GriddedField::read(int band, glm::ivec2 size, glm::ivec2 first,
                               glm::ivec2 count) const {
    const auto read_from = [&](glm::ivec2 corner) {
        auto posts = Grid<float>::unfilled(count.x, count.y);
        const glm::ivec2 begin = glm::max(corner, 0);
        const glm::ivec2 inside = glm::min(corner + count, size) - begin;
        if (inside != count) {
            posts.view().fill(no_value);
        }
        if (inside.x > 0 && inside.y > 0) {
            read_inside(
                band, size, begin,
                posts.view().part(begin.x - corner.x, begin.y - corner.y, inside.x, inside.y));
        }
        return posts;
    };
    Grid<float> posts = read_from(first);
    // A raster that circles the globe goes on past its own seam, where it may have a post twice.
    const auto posts_per_turn =
        int(std::lround(circles_globe() ? pixels_per_turn_ * (double(size.x) / size_.x) : 0));
    for (const int turn : {-posts_per_turn, posts_per_turn}) {
        if (turn != 0 && (turn > 0 ? first.x < 0 : first.x + count.x > size.x)) {
            const Grid<float> more = read_from(first + glm::ivec2(turn, 0));
            std::ranges::transform(posts, more, posts.begin(), [](float own, float other) {
                return std::isnan(own) ? other : own;
            });
        }
    }
    return posts;
}

}  // namespace cesium_terrain
