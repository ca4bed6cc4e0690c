#include "core/terrain/source_window.hpp"

#include <array>

#include "core/base/vectorize.hpp"
#include "core/geo/triangle.hpp"

namespace cesium_terrain {
namespace {

/// The first sample's post, if every sample is on the next post and has all its neighbours.
std::optional<glm::ivec2> offset_if_aligned(const SourceWindow& source_window, int width,
                                            int height) {
    const Vec2 first = glm::round(source_window.nodes.at(0, 0));
    for (int y = 0; y < source_window.nodes.height(); ++y) {
        for (int x = 0; x < source_window.nodes.width(); ++x) {
            const Vec2 off = source_window.nodes.at(x, y) - first -
                             Vec2(x, y) * double(source_window.node_spacing);
            if (!(std::abs(off.x) + std::abs(off.y) < 1e-5)) {
                return std::nullopt;
            }
        }
    }
    const Grid<float>& posts = source_window.bands.front();
    const bool fits = first.x >= 1 && first.y >= 1 && first.x + width < posts.width() &&
                      first.y + height < posts.height();
    return fits ? std::optional(glm::ivec2(first)) : std::nullopt;
}

/// Consecutive samples of a row that lie on a straight line among the posts.
struct Stretch {
    static constexpr int most = 16;

    int x;  ///< Of the first, counted from the first that was asked for.
    int count;
    int past_node;  ///< How many samples the first is from `start`.
    Vec2 start;
    Vec2 per_x;
    Vec2 per_y;

    Vec2 place(int i) const { return start + per_x * double(past_node + i); }
};

/// Calls `visit(stretch)` for `count` samples from `first` on along its row.
template <class Visit>
void along_row(const SourceWindow& source_window, glm::ivec2 first, int count, Visit&& visit) {
    const int spacing = source_window.node_spacing;
    const double per_sample = 1.0 / spacing;
    const double down = double(first.y % spacing) * per_sample;
    const Vec2* const row_of_nodes = source_window.nodes.row(first.y / spacing);
    const int end = first.x + count;
    for (int node = first.x / spacing; node * spacing < end; ++node) {
        const Vec2* above = row_of_nodes + node;
        const Vec2* below = above + source_window.nodes.width();
        // A sample on a node must not depend on the next node, which may be past a pole.
        const auto in_row = [&](int i) {
            return down == 0 ? above[i] : glm::mix(above[i], below[i], down);
        };
        const Vec2 start = in_row(0);
        const Vec2 per_x = (in_row(1) - start) * per_sample;
        const Vec2 per_y = (below[0] - above[0] + below[1] - above[1]) * (per_sample / 2);
        const int begin = node * spacing;
        const int stop = std::min(end, begin + spacing);
        for (int x = std::max(first.x, begin); x < stop; x += Stretch::most) {
            visit(Stretch{x - first.x, std::min(Stretch::most, stop - x), x - begin, start, per_x,
                          per_y});
        }
    }
}

/// The cell around a place, with the nearest post standing in for missing ones.
struct CellAt {
    Cell<float> cell{no_value, no_value, no_value, no_value};
    float dx = 0;
    float dy = 0;  ///< From the bottom.

    CellAt(const Grid<float>& posts, Vec2 place) {
        if (!(place.x >= 0 && place.y >= 0 && place.x < posts.width() - 1 &&
              place.y < posts.height() - 1)) {
            return;
        }
        const int x = int(place.x);
        const int y = int(place.y);
        dx = float(place.x - x);
        dy = float(y + 1 - place.y);
        const float* top = &posts.at(x, y);
        const float* bottom = top + posts.width();
        cell = {top[0], top[1], bottom[0], bottom[1]};
        if (std::isnan(top[0] + top[1] + bottom[0] + bottom[1])) {
            // Halfway between two posts either will do, so a raster holds right up to its edge.
            float nearest = no_value;
            for (const float half : {0.4999F, 0.5001F}) {
                for (const float other_half : {0.4999F, 0.5001F}) {
                    nearest = std::isnan(nearest)
                                  ? (dy > half ? top : bottom)[dx < other_half ? 0 : 1]
                                  : nearest;
                }
            }
            for (float* corner :
                 {&cell.north_west, &cell.north_east, &cell.south_west, &cell.south_east}) {
                *corner = std::isnan(*corner + nearest) ? nearest : *corner;
            }
        }
    }

    CellAt(const Cell<float>& corners, float across, float up)
        : cell(corners), dx(across), dy(up) {}

    float height() const { return triangle_height(cell, dx, dy); }

    float bilinear() const {
        const float top = cell.north_west + (cell.north_east - cell.north_west) * dx;
        const float bottom = cell.south_west + (cell.south_east - cell.south_west) * dx;
        return bottom + (top - bottom) * dy;
    }

    glm::vec2 facet_slope() const {
        return in_lower_right(dx, dy) > 0
                   ? glm::vec2(cell.south_east - cell.south_west, cell.south_east - cell.north_east)
                   : glm::vec2(cell.north_east - cell.north_west,
                               cell.south_west - cell.north_west);
    }
};

/// Sets `values` to `value(cell)` along a stretch. A whole one that meets no gap, as nearly all do,
/// is worked out in vectors.
template <class Value>
void resample(const Grid<float>& posts, const Stretch& stretch, Value&& value, float* values) {
    constexpr int count = Stretch::most;
    const auto is_within = [&](Vec2 p) {
        return p.x >= 0 && p.y >= 0 && p.x < posts.width() - 1 && p.y < posts.height() - 1;
    };
    if (stretch.count == count && is_within(stretch.place(0)) &&
        is_within(stretch.place(count - 1))) {
        const int width = posts.width();
        std::array<int, count> first;
        std::array<float, count> dx, dy;
#pragma omp simd
        for (int i = 0; i < count; ++i) {
            const double x = stretch.start.x + stretch.per_x.x * double(stretch.past_node + i);
            const double y = stretch.start.y + stretch.per_x.y * double(stretch.past_node + i);
            first[i] = int(y) * width + int(x);
            dx[i] = float(x - int(x));
            dy[i] = float(int(y) + 1 - y);
        }
        std::array<float, count> north_west, north_east, south_west, south_east;
        for (int i = 0; i < count; ++i) {
            const float* top = posts.data() + first[i];
            north_west[i] = top[0];
            north_east[i] = top[1];
            south_west[i] = top[width];
            south_east[i] = top[width + 1];
        }
        int gaps = 0;
        for (int i = 0; i < count; ++i) {
            gaps |= int(std::isnan(north_west[i] + north_east[i] + south_west[i] + south_east[i]));
            values[i] = value(
                CellAt({north_west[i], north_east[i], south_west[i], south_east[i]}, dx[i], dy[i]));
        }
        if (gaps == 0) {
            return;
        }
    }
    for (int i = 0; i < stretch.count; ++i) {
        values[i] = value(CellAt(posts, stretch.place(i)));
    }
}

constexpr auto on_triangles = [](const CellAt& around) { return around.height(); };
constexpr auto bilinearly = [](const CellAt& around) { return around.bilinear(); };

/// Horn's slope beside nodata: a missing neighbour continues the line from the opposite one.
glm::vec2 slope_at_edge(const Grid<float>& posts, int x, int y) {
    std::array<float, 9> near{};
    for (int i = 0; i < 9; ++i) {
        near[i] = posts.at(x + i % 3 - 1, y + i / 3 - 1);
    }
    const float own = near[4];
    for (const int side : {1, 3, 5, 7}) {
        const float opposite = posts.at(x + 1 - side % 3, y + 1 - side / 3);
        near[side] = !std::isnan(near[side]) ? near[side]
                     : std::isnan(opposite)  ? own
                                             : 2 * own - opposite;
    }
    for (const int corner : {0, 2, 6, 8}) {
        const float on_plane = near[corner / 3 * 3 + 1] + near[3 + corner % 3] - own;
        near[corner] = std::isnan(near[corner]) ? on_plane : near[corner];
    }
    return horn_slope(&near[1], &near[4], &near[7]);
}

/// Slopes at the posts from `first` on along its row, none of which is on the grid's rim.
VECTORIZED void horn_slopes(const Grid<float>& posts, glm::ivec2 first, std::span<float> along_x,
                            std::span<float> along_y) {
    const float* own = &posts.at(first.x, first.y);
    const float* above = own - posts.width();
    const float* below = own + posts.width();
    const auto count = int(along_x.size());
    int gaps = 0;
#pragma omp simd reduction(| : gaps)
    for (int x = 0; x < count; ++x) {
        const float to_x = horn_slope(above + x, own + x, below + x).x;
        const float to_y = horn_slope(above + x, own + x, below + x).y;
        along_x[x] = to_x;
        along_y[x] = to_y;
        gaps |= int(std::isnan(to_x + to_y));
    }
    for (int x = 0; gaps != 0 && x < count; ++x) {
        if (std::isnan(along_x[x] + along_y[x]) && !std::isnan(own[x])) {
            const glm::vec2 slope = slope_at_edge(posts, first.x + x, first.y);
            along_x[x] = slope.x;
            along_y[x] = slope.y;
        }
    }
}

}  // namespace

LargeVector<float> HeightField::heights_at(LargeVector<Vec2> points, const Workers& workers) const {
    const LargeVector<double> heights_m = precise_heights_at(std::move(points), workers);
    return {heights_m.begin(), heights_m.end()};
}

void HeightField::heights_on(const SampleWindow& window, GridView<float> heights_m) const {
    assert(heights_m.width == window.width && heights_m.height == window.height);
    const SourceWindow posts = source_window(window);
    resample_heights(posts, heights_m);
    if (!posts.is_thinned) {
        return;
    }
    const Grid<Vec2> places = window.places();
    const LargeVector<float> exact_m = heights_at({places.begin(), places.end()}, Workers(1));
    for (int y = 0; y < window.height; ++y) {
        // Where rounding puts a point just off the field, the thinned posts still have a height.
        std::transform(heights_m.row(y), heights_m.row(y) + window.width,
                       &exact_m[std::size_t(y) * window.width], heights_m.row(y),
                       [](float rough, float exact) { return std::isnan(exact) ? rough : exact; });
    }
}

float height_between(const Grid<float>& posts, Vec2 place) {
    return CellAt(posts, place).height();
}

Vec2 place_in_posts(const SourceWindow& source_window, Vec2 sample) {
    const Vec2 place = sample / double(source_window.node_spacing);
    const glm::ivec2 node(place);
    const Vec2 share = place - Vec2(node);
    const auto along = [&](int y) {
        return glm::mix(source_window.nodes.at(node.x, y), source_window.nodes.at(node.x + 1, y),
                        share.x);
    };
    return glm::mix(along(node.y), along(node.y + 1), share.y);
}

VECTORIZED void resample_heights(const SourceWindow& source_window, GridView<float> heights_m) {
    if (source_window.bands.empty()) {
        heights_m.fill(no_value);
        return;
    }
    const Grid<float>& posts = source_window.bands.front();
    if (const auto first = offset_if_aligned(source_window, heights_m.width, heights_m.height)) {
        for (int y = 0; y < heights_m.height; ++y) {
            std::copy_n(&posts.at(first->x, first->y + y), heights_m.width, heights_m.row(y));
        }
        return;
    }
    for (int y = 0; y < heights_m.height; ++y) {
        along_row(source_window, {0, y}, heights_m.width, [&](const Stretch& stretch) {
            resample(posts, stretch, on_triangles, &heights_m.at(stretch.x, y));
        });
    }
}

VECTORIZED void resample_band(const SourceWindow& source_window, int band, GridView<float> values) {
    if (source_window.bands.empty()) {
        values.fill(no_value);
        return;
    }
    for (int y = 0; y < values.height; ++y) {
        along_row(source_window, {0, y}, values.width, [&](const Stretch& stretch) {
            resample(source_window.bands[band], stretch, bilinearly, &values.at(stretch.x, y));
        });
    }
}

Slopes::Slopes(const SourceWindow& source_window, Normals normals, glm::ivec2 size)
    : source_window_(source_window), normals_(normals) {
    if (source_window.bands.empty() || normals == Normals::facets) {
        return;
    }
    first_post_ = offset_if_aligned(source_window, size.x, size.y);
    if (first_post_) {
        return;
    }
    const Grid<float>& posts = source_window.bands.front();
    at_posts_x_ = at_posts_y_ = Grid<float>(posts.width(), posts.height(), no_value);
    const std::size_t inner = posts.width() - 2;
    for (int y = 1; y + 1 < posts.height(); ++y) {
        horn_slopes(posts, {1, y}, {&at_posts_x_.at(1, y), inner}, {&at_posts_y_.at(1, y), inner});
    }
}

VECTORIZED void Slopes::row(glm::ivec2 first, std::span<float> along_x,
                            std::span<float> along_y) const {
    if (source_window_.bands.empty()) {
        std::ranges::fill(along_x, 0);
        std::ranges::fill(along_y, 0);
        return;
    }
    const Grid<float>& posts = source_window_.bands.front();
    if (first_post_) {
        return horn_slopes(posts, *first_post_ + first, along_x, along_y);
    }
    along_row(source_window_, first, int(along_x.size()), [&](const Stretch& stretch) {
        std::array<float, Stretch::most> to_x;
        std::array<float, Stretch::most> to_y;
        if (normals_ == Normals::facets) {
            resample(
                posts, stretch, [](const CellAt& at) { return at.facet_slope().x; }, to_x.data());
            resample(
                posts, stretch, [](const CellAt& at) { return at.facet_slope().y; }, to_y.data());
        } else {
            resample(at_posts_x_, stretch, bilinearly, to_x.data());
            resample(at_posts_y_, stretch, bilinearly, to_y.data());
        }
        for (int i = 0; i < stretch.count; ++i) {
            along_x[stretch.x + i] = float(to_x[i] * stretch.per_x.x + to_y[i] * stretch.per_x.y);
            along_y[stretch.x + i] = float(to_x[i] * stretch.per_y.x + to_y[i] * stretch.per_y.y);
        }
    });
}

}  // namespace cesium_terrain
