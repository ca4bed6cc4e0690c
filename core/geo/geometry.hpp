// Vectors, boxes and windows of samples, which all other code uses. render/scene.hpp explains the
// spaces that they are in.
#pragma once

#include <glm/glm.hpp>

#include <cmath>
#include <limits>
#include <span>

#include "core/base/grid.hpp"

namespace cesium_terrain {

using Vec2 = glm::dvec2;
using Vec3 = glm::dvec3;

inline constexpr float no_value = std::numeric_limits<float>::quiet_NaN();
inline constexpr float infinity = std::numeric_limits<float>::infinity();

/// The lowest and the highest of some numbers. NaN changes neither.
struct Interval {
    float low = infinity;
    float high = -infinity;

    Interval& add(const float* values, std::size_t count) {
        float least = low, most = high;  // A reduction needs local variables.
#pragma omp simd reduction(min : least) reduction(max : most)
        for (std::size_t i = 0; i < count; ++i) {
            least = values[i] < least ? values[i] : least;
            most = values[i] > most ? values[i] : most;
        }
        return *this = {least, most};
    }
};

struct Box {
    Vec3 low{infinity};
    Vec3 high{-infinity};

    bool empty() const { return low.x > high.x; }
    Vec3 centre() const { return (low + high) / 2.0; }
    Vec3 size() const { return high - low; }

    void add(const Vec3& point) {
        low = glm::min(low, point);
        high = glm::max(high, point);
    }
    void add(const Box& other) {
        low = glm::min(low, other.low);
        high = glm::max(high, other.high);
    }

    Box widened(double margin) const { return {low - margin, high + margin}; }

    /// Whether they meet when seen from above.
    bool overlaps_in_plan(const Box& other) const {
        return low.x <= other.high.x && high.x >= other.low.x && low.y <= other.high.y &&
               high.y >= other.low.y;
    }
};

/// The box around those of the points that are finite.
inline Box box_of(std::span<const Vec2> points) {
    Box box;
    for (const Vec2& point : points) {
        if (std::isfinite(point.x + point.y)) {
            box.add(Vec3(point, 0));
        }
    }
    return box;
}

/// Wraps `x` by whole turns around the globe to as near `target` as it gets, unless `turn` is 0.
inline double turned_towards(double x, double target, double turn) {
    return turn > 0 ? x + std::round((target - x) / turn) * turn : x;
}

/// Twice the signed area of a triangle.
inline double twice_area(Vec2 a, Vec2 b, Vec2 c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// A triangle's front is the side from which twice_area() of its corners is positive.
enum class Sides { front, both };

/// Evenly spaced samples in raster space. The first is at `origin`.
struct SampleWindow {
    Vec2 origin{0};
    Vec2 step{1};
    int width = 0;
    int height = 0;

    Vec2 at(double x, double y) const { return origin + Vec2(x, y) * step; }

    Grid<Vec2> places() const {
        auto all = Grid<Vec2>::unfilled(width, height);
        for (int y = 0; y < height; ++y) {
            for (int x = 0; x < width; ++x) {
                all.at(x, y) = at(x, y);
            }
        }
        return all;
    }

    /// The same spacing, starting at the sample (x, y).
    SampleWindow part(double x, double y, int part_width, int part_height) const {
        return {at(x, y), step, part_width, part_height};
    }
};

}  // namespace cesium_terrain
