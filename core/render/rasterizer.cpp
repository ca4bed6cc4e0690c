#include "core/render/rasterizer.hpp"

#include <algorithm>
#include <cmath>

#include "core/render/clip.hpp"
#include "core/vectorize.hpp"

namespace cesium_terrain {
namespace {

using Fixed = std::int64_t;
constexpr int subpixel_bits = 8;
constexpr Fixed pixel = Fixed{1} << subpixel_bits;

/// Within this many pixels of the origin, edge functions fit in 64 bits.
constexpr double guard_band = 1 << 21;

/// Rows up to this wide are quicker to test pixel by pixel than to solve for their ends.
constexpr int narrow_width = 8;

struct Corner {
    Fixed x;
    Fixed y;
};

Corner snap(const Vec3& corner) {
    return {Fixed(std::floor(corner.x * pixel + 0.5)), Fixed(std::floor(corner.y * pixel + 0.5))};
}

/// Not negative at the pixels on the inner side of an edge.
struct Edge {
    Fixed per_x;
    Fixed per_y;
    Fixed value;  ///< At the current row's first pixel.

    Edge(Corner from, Corner to, int x, int y)
        : per_x((from.y - to.y) * pixel),
          per_y((to.x - from.x) * pixel),
          value((to.x - from.x) * (y * pixel - from.y) - (to.y - from.y) * (x * pixel - from.x)) {
        const bool is_top_or_left = per_x > 0 || (per_x == 0 && per_y > 0);
        value -= is_top_or_left ? 0 : 1;
    }

    /// Narrows the pixels from `begin` to before `end` to those on the inner side.
    void narrow(Fixed& begin, Fixed& end) const {
        if (per_x > 0 && value < 0) {
            begin = std::max(begin, (per_x - 1 - value) / per_x);
        } else if (value < 0) {
            end = 0;
        } else if (per_x < 0 && value + per_x * (end - 1) < 0) {
            end = value / -per_x + 1;
        }
    }
};

/// Nearness across the triangle, from its true corners rather than the snapped ones.
struct Plane {
    Vec3 corner;
    Vec2 slope;
    float least;
    float most;

    explicit Plane(const ScreenTriangle& t)
        : corner(t[0]),
          least(float(std::min({t[0].z, t[1].z, t[2].z}))),
          most(float(std::max({t[0].z, t[1].z, t[2].z}))) {
        const Vec3 normal = glm::cross(t[1] - t[0], t[2] - t[0]);
        slope = normal.z != 0 ? Vec2(normal) * (-1 / normal.z) : Vec2(0);
    }

    void draw(int begin, int end, int y, std::uint32_t triangle, const DepthBuffer& target) const {
        const auto first =
            float(corner.z + slope.x * (begin - corner.x) + slope.y * (y - corner.y));
        const auto step = float(slope.x);
        float* nearness = target.nearness.row(y) + begin;
        std::uint32_t* seen = target.triangle.row(y) + begin;
#pragma omp simd
        for (int i = 0; i < end - begin; ++i) {
            const float own = std::min(std::max(first + step * float(i), least), most);
            const bool hidden =
                nearness[i] >= own;  // NaN, where there is no ground, hides nothing.
            seen[i] = hidden ? seen[i] : triangle;
            nearness[i] = hidden ? nearness[i] : own;
        }
    }
};

VECTORIZED void fill_triangle(const ScreenTriangle& corners, std::uint32_t triangle, Sides sides,
                              const DepthBuffer& target) {
    const Corner a = snap(corners[0]);
    Corner b = snap(corners[1]);
    Corner c = snap(corners[2]);
    const Fixed area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    if (area == 0 || (area < 0 && sides == Sides::front)) {
        return;
    }
    if (area < 0) {
        std::swap(b, c);
    }
    const int left = std::max(0, int((std::min({a.x, b.x, c.x}) + pixel - 1) >> subpixel_bits));
    const int top = std::max(0, int((std::min({a.y, b.y, c.y}) + pixel - 1) >> subpixel_bits));
    const int right =
        std::min(target.nearness.width - 1, int(std::max({a.x, b.x, c.x}) >> subpixel_bits));
    const int bottom =
        std::min(target.nearness.height - 1, int(std::max({a.y, b.y, c.y}) >> subpixel_bits));
    if (left > right || top > bottom) {
        return;
    }
    const Plane plane(corners);
    const int width = right - left + 1;
    std::array edges{Edge(a, b, left, top), Edge(b, c, left, top), Edge(c, a, left, top)};
    for (int y = top; y <= bottom; ++y) {
        Fixed begin = 0;
        Fixed end = width;
        if (width <= narrow_width) {
            const auto outside = [&edges](Fixed x) {
                return ((edges[0].value + edges[0].per_x * x) |
                        (edges[1].value + edges[1].per_x * x) |
                        (edges[2].value + edges[2].per_x * x)) < 0;
            };
            while (begin < end && outside(begin)) {
                ++begin;
            }
            while (begin < end && outside(end - 1)) {
                --end;
            }
        } else {
            for (const Edge& edge : edges) {
                edge.narrow(begin, end);
            }
        }
        if (begin < end) {
            plane.draw(left + int(begin), left + int(end), y, triangle, target);
        }
        for (Edge& edge : edges) {
            edge.value += edge.per_y;
        }
    }
}

}  // namespace

void rasterize(const ScreenTriangle& corners, std::uint32_t triangle, Sides sides,
               const DepthBuffer& target) {
    const auto is_near = [](const Vec3& p) {
        return std::abs(p.x) <= guard_band && std::abs(p.y) <= guard_band;
    };
    if (is_near(corners[0]) && is_near(corners[1]) && is_near(corners[2])) {
        fill_triangle(corners, triangle, sides, target);
        return;
    }
    const Vec3 sum = corners[0] + corners[1] + corners[2];
    if (!std::isfinite(sum.x + sum.y)) {
        return;
    }
    std::vector<Vec3> polygon(corners.begin(), corners.end());
    for (const Vec2 outwards : {Vec2(1, 0), Vec2(-1, 0), Vec2(0, 1), Vec2(0, -1)}) {
        polygon =
            clip(polygon, [&](const Vec3& p) { return guard_band - glm::dot(Vec2(p), outwards); });
    }
    for (std::size_t i = 2; i < polygon.size(); ++i) {
        fill_triangle({polygon[0], polygon[i - 1], polygon[i]}, triangle, sides, target);
    }
}

}  // namespace cesium_terrain
