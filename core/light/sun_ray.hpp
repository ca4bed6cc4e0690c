// Parallel rays from the samples of a grid all cross its edges at the same offsets and fractions,
// so one ray is a stencil for all of them.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/geo/tiling.hpp"
#include "core/light/terrain_shadows.hpp"

namespace cesium_terrain::sun_ray {

/// A ray towards the sun on one level of the pyramid. A step is one sample along its main axis.
struct Ray {
    Vec2 per_step;
    double run_m;   ///< Of one step.
    double rise_m;  ///< Of one step, on a flat Earth.

    Ray(const ShadowQuery& query, int level) {
        const Vec2 level_part(query.to_sun);
        const Vec2 samples = glm::inverse(query.frame.metres_per_pixel) * level_part;
        const double along_main_axis = std::max(std::abs(samples.x), std::abs(samples.y));
        per_step = samples / along_main_axis;
        run_m = std::ldexp(glm::length(level_part) / along_main_axis, level);
        rise_m = std::ldexp(query.to_sun.z / along_main_axis, level);
    }

    double height_after(double steps) const {
        return steps * rise_m + steps * run_m * steps * run_m / (2 * earth_radius_m);
    }
};

/// Where a ray passes over an edge between two samples.
struct Crossing {
    int from;  ///< Offsets in a patch, from the corner of the leg's square.
    int to;
    float fraction;
    float ray_height_m;
};

/// A stretch of a ray.
class Leg {
public:
    Leg(const Ray& ray, int first_step, int steps)
        : ray_(ray),
          first_step_(first_step),
          last_step_(first_step + steps),
          ray_height_m_(float(ray.height_after(first_step))) {
        const Vec2 least =
            glm::min(ray.per_step * double(first_step), ray.per_step * double(last_step_));
        corner_ = glm::floor(least + snap);
    }

    /// The least offset from a receiver that the leg reads.
    glm::ivec2 corner() const { return corner_; }

    /// At its near end, above the receiver.
    float ray_height_m() const { return ray_height_m_; }

    /// From near to far. Most legs never need them.
    const std::vector<Crossing>& crossings() {
        if (crossings_.empty()) {
            const bool x_is_main = std::abs(ray_.per_step.x) == 1;
            add_crossings(ray_.per_step.x, {0, 1}, x_is_main);
            add_crossings(ray_.per_step.y, {1, 0}, !x_is_main);
            add_crossings(ray_.per_step.x + ray_.per_step.y, {1, -1}, false);
            std::sort(crossings_.begin(), crossings_.end(),
                      [](const Crossing& a, const Crossing& b) {
                          return a.ray_height_m < b.ray_height_m;
                      });
        }
        return crossings_;
    }

private:
    static constexpr double snap = 1e-7;

    /// For the edges along `edge`, whose lines the ray crosses `rate` times in a step.
    void add_crossings(double rate, glm::ivec2 edge, bool on_main_axis) {
        rate = std::abs(rate);

        const int stride = HeightPatch::stored_side;
        for (int line = int(first_step_ * rate + snap) + 1; line <= last_step_ * rate + snap;
             ++line) {
            const double steps = std::min<double>(line / rate, last_step_);
            const Vec2 place = ray_.per_step * steps;
            const double along = edge.x != 0 ? place.x : place.y;
            const double fraction = std::max(0.0, along - std::floor(along + snap));
            const bool on_sample = fraction < 2 * snap;
            if (on_sample && !on_main_axis) {
                continue;  // Three edges meet there, and one crossing is enough.
            }
            const glm::ivec2 from = glm::ivec2(glm::round(place - Vec2(edge) * fraction)) - corner_;
            const glm::ivec2 to = on_sample ? from : from + edge;
            crossings_.push_back({from.y * stride + from.x, to.y * stride + to.x, float(fraction),
                                  float(ray_.height_after(steps))});
        }
    }

    const Ray& ray_;
    int first_step_;
    int last_step_;
    float ray_height_m_;
    glm::ivec2 corner_;

    std::vector<Crossing> crossings_;
};

}  // namespace cesium_terrain::sun_ray
