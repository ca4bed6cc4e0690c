#include "core/render/rasterizer.hpp"

#include "core/base/vectorize.hpp"
#include "core/geo/clip.hpp"

namespace cesium_terrain {
namespace {

using Fixed = std::int64_t;
constexpr int subpixel_bits = 8;
constexpr Fixed pixel = Fixed{1} << subpixel_bits;

/// Within this many pixels of the origin, edge functions fit in 64 bits.
constexpr double guard_band = 1 << 21;

/// Pixels are drawn this many at a time, with a mask, or half as many for the smallest triangles.
constexpr int most_lanes = 8;

struct Corner {
    Fixed x;
    Fixed y;
};

Corner snap(const Vec3& corner) {
    // The offset makes the number positive, so that truncating it rounds down.
    constexpr auto offset = Fixed(2 * guard_band * pixel);
    constexpr double offset_and_half = offset + 0.5;
    return {Fixed(corner.x * pixel + offset_and_half) - offset,
            Fixed(corner.y * pixel + offset_and_half) - offset};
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
};

/// Where an edge cuts each row, without a division for each.
class EdgeCut {
public:
    explicit EdgeCut(const Edge& edge)
        : edge_(edge), per_value_(edge.per_x != 0 ? -1.0 / double(edge.per_x) : 0) {}

    /// Narrows the pixels from `begin` to before `end` to those on the inner side, and moves to the
    /// next row.
    void narrow(int& begin, int& end) {
        // This pixel is within rounding of the cut, and the exact value there decides its side.
        const int near = int(std::clamp(double(edge_.value) * per_value_ + 0.5, 0.0, double(end)));
        const int is_inside = int(edge_.value + edge_.per_x * near >= 0);
        if (edge_.per_x > 0) {
            begin = std::max(begin, near + 1 - is_inside);
        } else if (edge_.per_x < 0 || is_inside == 0) {
            end = std::min(end, near + is_inside);
        }
        edge_.value += edge_.per_y;
    }

private:
    Edge edge_;
    double per_value_;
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

    /// Draws those of the `Lanes` pixels from `x` on for which `inside(lane)` is not negative.
    template <int Lanes, class Inside>
    void draw(int x, int y, std::uint32_t triangle, const DepthBuffer& target,
              Inside inside) const {
        const auto first = float(corner.z + slope.x * (x - corner.x) + slope.y * (y - corner.y));
        const auto step = float(slope.x);
        float* nearness = target.nearness.row(y) + x;
        std::uint32_t* seen = target.triangle.row(y) + x;
#pragma omp simd
        for (int i = 0; i < Lanes; ++i) {
            const float drawn = std::min(std::max(first + step * float(i), least), most);
            // The nearness is NaN where there is no ground, and that hides nothing.
            const int hidden = inside(i) >> 31 | -int(nearness[i] >= drawn);
            seen[i] = select(hidden, seen[i], triangle);
            nearness[i] = select(hidden, nearness[i], drawn);
        }
    }
};

/// The pixels under a triangle's box, ends included.
struct PixelBox {
    int left, top, right, bottom;
};

/// Tests every pixel of the area against the edges, whose values must fit in 32 bits.
template <int Lanes>
void fill_small(const std::array<Corner, 3>& corners, const Plane& plane, PixelBox area,
                std::uint32_t triangle, const DepthBuffer& target) {
    const auto& [a, b, c] = corners;
    for (int next = area.left; next <= area.right; next += Lanes) {
        const int x = std::min(next, target.nearness.width - Lanes);
        std::array<std::array<int, Lanes>, 3> values;
        const std::array edges{Edge(a, b, x, area.top), Edge(b, c, x, area.top),
                               Edge(c, a, x, area.top)};
        for (int e = 0; e < 3; ++e) {
#pragma omp simd
            for (int i = 0; i < Lanes; ++i) {
                values[e][i] = int(edges[e].value) + int(edges[e].per_x) * i;
            }
        }
        for (int y = area.top; y <= area.bottom; ++y) {
            const auto at = [&, down = y - area.top](int e, int i) {
                return values[e][i] + int(edges[e].per_y) * down;
            };
            plane.draw<Lanes>(x, y, triangle, target,
                              [&](int i) { return at(0, i) | at(1, i) | at(2, i); });
        }
    }
}

/// Drops the rows that lie wholly outside an edge. A long sliver's box reaches over many buffers,
/// in which it has few rows or none.
void trim_rows(const std::array<Corner, 3>& corners, PixelBox& area) {
    for (int i = 0; i < 3 && area.top <= area.bottom; ++i) {
        const Edge edge(corners[i], corners[(i + 1) % 3], area.left, area.top);
        const Fixed best = edge.value + std::max<Fixed>(0, edge.per_x * (area.right - area.left));
        const Fixed best_at_bottom = best + edge.per_y * (area.bottom - area.top);
        if (best < 0 && best_at_bottom < 0) {
            area.bottom = area.top - 1;
        } else if (best < 0) {
            area.top += int(-best / edge.per_y);
        } else if (best_at_bottom < 0) {
            area.bottom = area.top + int(best / -edge.per_y);
        }
    }
}

void fill_by_rows(const std::array<Corner, 3>& corners, const Plane& plane, PixelBox area,
                  std::uint32_t triangle, const DepthBuffer& target) {
    trim_rows(corners, area);
    const auto& [a, b, c] = corners;
    std::array cuts{EdgeCut({a, b, 0, area.top}), EdgeCut({b, c, 0, area.top}),
                    EdgeCut({c, a, 0, area.top})};
    for (int y = area.top; y <= area.bottom; ++y) {
        int begin = area.left;
        int end = area.right + 1;
        for (EdgeCut& cut : cuts) {
            cut.narrow(begin, end);
        }
        for (int next = begin & -most_lanes; next < end; next += most_lanes) {
            const int x = std::min(next, target.nearness.width - most_lanes);
            plane.draw<most_lanes>(x, y, triangle, target,
                                   [=](int i) { return (x + i - begin) | (end - 1 - x - i); });
        }
    }
}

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
    const Corner low{std::min({a.x, b.x, c.x}), std::min({a.y, b.y, c.y})};
    const Corner high{std::max({a.x, b.x, c.x}), std::max({a.y, b.y, c.y})};
    const PixelBox under{std::max(0, int((low.x + pixel - 1) >> subpixel_bits)),
                         std::max(0, int((low.y + pixel - 1) >> subpixel_bits)),
                         std::min(target.nearness.width - 1, int(high.x >> subpixel_bits)),
                         std::min(target.nearness.height - 1, int(high.y >> subpixel_bits))};
    if (under.left > under.right || under.top > under.bottom) {
        return;
    }
    const bool is_small = high.x - low.x < 24 * pixel && high.y - low.y < 64 * pixel;
    if (is_small && under.right - under.left < most_lanes / 2) {
        fill_small<most_lanes / 2>({a, b, c}, Plane(corners), under, triangle, target);
    } else if (is_small) {
        fill_small<most_lanes>({a, b, c}, Plane(corners), under, triangle, target);
    } else {
        fill_by_rows({a, b, c}, Plane(corners), under, triangle, target);
    }
}

}  // namespace

void rasterize(const ScreenTriangle& corners, std::uint32_t triangle, Sides sides,
               const DepthBuffer& target) {
    assert(target.nearness.width >= most_lanes);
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
