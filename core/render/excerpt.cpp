#include "core/render/excerpt.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/terrain/triangle.hpp"
#include "core/vectorize.hpp"

namespace cesium_terrain {
namespace {

constexpr int spacing = Excerpt::node_spacing;

/// The first sample's post, if every sample is on the next post and has all its neighbours.
std::optional<glm::ivec2> offset_if_aligned(const Excerpt& excerpt, int width, int height) {
    const Vec2 first = glm::round(excerpt.nodes.at(0, 0));
    for (int y = 0; y < excerpt.nodes.height(); ++y) {
        for (int x = 0; x < excerpt.nodes.width(); ++x) {
            const Vec2 off = excerpt.nodes.at(x, y) - first - Vec2(x, y) * double(spacing);
            if (!(std::abs(off.x) + std::abs(off.y) < 1e-5)) {
                return std::nullopt;
            }
        }
    }
    const Grid<float>& posts = excerpt.bands.front();
    const bool fits = first.x >= 1 && first.y >= 1 && first.x + width < posts.width() &&
                      first.y + height < posts.height();
    return fits ? std::optional(glm::ivec2(first)) : std::nullopt;
}

/// Calls `visit(x, y, place, per_x, per_y)` with each sample's place in posts and its derivatives.
template <class Visit>
void for_each_sample(const Excerpt& excerpt, int width, int height, Visit&& visit) {
    for (int y = 0; y < height; ++y) {
        const Vec2* above = excerpt.nodes.row(y / spacing);
        const Vec2* below = excerpt.nodes.row(y / spacing + 1);
        const double down = double(y % spacing) / spacing;
        for (int begin = 0; begin < width; begin += spacing, ++above, ++below) {
            // A sample on a node must not depend on the next node, which may be past a pole.
            const auto in_row = [&](int i) {
                return down == 0 ? above[i] : glm::mix(above[i], below[i], down);
            };
            const Vec2 first = in_row(0);
            const Vec2 per_x = (in_row(1) - first) / double(spacing);
            const Vec2 per_y = (below[0] - above[0] + below[1] - above[1]) / (2.0 * spacing);
            for (int x = begin; x < std::min(width, begin + spacing); ++x) {
                visit(x, y, first + per_x * double(x - begin), per_x, per_y);
            }
        }
    }
}

/// The cell around a place, with the nearest post standing in for missing ones.
struct Around {
    Cell<float> cell{no_value, no_value, no_value, no_value};
    float dx = 0;
    float dy = 0;  ///< From the bottom.

    Around(const Grid<float>& posts, Vec2 place) {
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

/// Slopes at the posts from `first` on, none of which is on the grid's rim.
VECTORIZED void horn_slopes(const Grid<float>& posts, glm::ivec2 first, GridView<float> along_x,
                            GridView<float> along_y) {
    for (int y = 0; y < along_x.height; ++y) {
        const float* own = &posts.at(first.x, first.y + y);
        const float* above = own - posts.width();
        const float* below = own + posts.width();
        float* to_x = along_x.row(y);
        float* to_y = along_y.row(y);
        int gaps = 0;
        for (int x = 0; x < along_x.width; ++x) {
            to_x[x] = horn_slope(above + x, own + x, below + x).x;
        }
        for (int x = 0; x < along_x.width; ++x) {
            to_y[x] = horn_slope(above + x, own + x, below + x).y;
            gaps |= int(std::isnan(to_x[x] + to_y[x]));
        }
        for (int x = 0; gaps != 0 && x < along_x.width; ++x) {
            if (std::isnan(to_x[x] + to_y[x]) && !std::isnan(own[x])) {
                const glm::vec2 slope = slope_at_edge(posts, first.x + x, first.y + y);
                to_x[x] = slope.x;
                to_y[x] = slope.y;
            }
        }
    }
}

}  // namespace

SampleWindow Excerpt::nodes_of(const SampleWindow& window) {
    return {window.origin, window.step * double(spacing), (window.width - 1) / spacing + 2,
            (window.height - 1) / spacing + 2};
}

float height_between(const Grid<float>& posts, Vec2 place) {
    const Around around(posts, place);
    return triangle_height(around.cell, around.dx, around.dy);
}

VECTORIZED void resample_heights(const Excerpt& excerpt, GridView<float> heights_m) {
    if (excerpt.bands.empty()) {
        heights_m.fill(no_value);
        return;
    }
    const Grid<float>& posts = excerpt.bands.front();
    if (const auto first = offset_if_aligned(excerpt, heights_m.width, heights_m.height)) {
        for (int y = 0; y < heights_m.height; ++y) {
            std::copy_n(&posts.at(first->x, first->y + y), heights_m.width, heights_m.row(y));
        }
        return;
    }
    for_each_sample(excerpt, heights_m.width, heights_m.height,
                    [&](int x, int y, Vec2 place, Vec2, Vec2) {
                        heights_m.at(x, y) = height_between(posts, place);
                    });
}

VECTORIZED void resample_band(const Excerpt& excerpt, int band, GridView<float> values) {
    if (excerpt.bands.empty()) {
        values.fill(no_value);
        return;
    }
    for_each_sample(excerpt, values.width, values.height,
                    [&](int x, int y, Vec2 place, Vec2, Vec2) {
                        values.at(x, y) = Around(excerpt.bands[band], place).bilinear();
                    });
}

VECTORIZED Slopes resample_slopes(const Excerpt& excerpt, Normals normals, int width, int height) {
    if (excerpt.bands.empty()) {
        return {{width, height}, {width, height}};
    }
    Slopes slopes{Grid<float>::unfilled(width, height), Grid<float>::unfilled(width, height)};
    const Grid<float>& posts = excerpt.bands.front();
    const auto first = offset_if_aligned(excerpt, width, height);
    if (first && normals == Normals::smooth) {
        horn_slopes(posts, *first, slopes.along_x.view(), slopes.along_y.view());
        return slopes;
    }
    Slopes at_posts;
    if (normals == Normals::smooth) {
        at_posts.along_x = at_posts.along_y = Grid<float>(posts.width(), posts.height(), no_value);
        const auto inner = [](Grid<float>& g) {
            return g.view().part(1, 1, g.width() - 2, g.height() - 2);
        };
        horn_slopes(posts, {1, 1}, inner(at_posts.along_x), inner(at_posts.along_y));
    }
    for_each_sample(excerpt, width, height, [&](int x, int y, Vec2 place, Vec2 per_x, Vec2 per_y) {
        const Vec2 slope = normals == Normals::facets
                               ? Around(posts, place).facet_slope()
                               : glm::vec2(Around(at_posts.along_x, place).bilinear(),
                                           Around(at_posts.along_y, place).bilinear());
        slopes.along_x.at(x, y) = float(glm::dot(slope, per_x));
        slopes.along_y.at(x, y) = float(glm::dot(slope, per_y));
    });
    return slopes;
}

}  // namespace cesium_terrain
