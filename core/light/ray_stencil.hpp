// Parallel rays from the samples of a grid all cross its edges at the same offsets and fractions,
// so one ray serves as a stencil for all of them.
#pragma once

#include "core/geo/ground_frame.hpp"
#include "core/geo/tiling.hpp"
#include "core/light/height_pyramid.hpp"

namespace cesium_terrain {

/// A ray towards the light on one level of the pyramid. A step is one sample along its main axis,
/// which is the one of x and y along which it moves faster.
struct GridRay {
    Vec2 per_step;     ///< In samples.
    double advance_m;  ///< The horizontal length of a step.
    double rise_m;     ///< The height that a step gains over a flat Earth.

    GridRay(const GroundFrame& frame, const Vec3& to_light, int level) {
        const Vec2 samples = glm::inverse(frame.metres_per_pixel) * Vec2(to_light);
        const double along_main_axis = std::max(std::abs(samples.x), std::abs(samples.y));
        per_step = samples / along_main_axis;
        advance_m = std::ldexp(glm::length(Vec2(to_light)) / along_main_axis, level);
        rise_m = std::ldexp(to_light.z / along_main_axis, level);
    }

    /// Above the receiver, with the height by which the Earth has curved away.
    double height_after(double steps) const {
        return steps * rise_m + steps * advance_m * steps * advance_m / (2 * earth_radius_m);
    }
};

/// Where a ray passes over an edge between two samples.
struct Crossing {
    int from, to;    ///< The edge's ends, as offsets in a HeightPatch from the segment's corner.
    float fraction;  ///< Of the way from one end to the other.
    float ray_height_m;
};

/// Some consecutive steps of a ray.
class RaySegment {
public:
    RaySegment(const GridRay& ray, int first_step, int steps)
        : ray_(ray),
          first_step_(first_step),
          last_step_(first_step + steps),
          start_height_m_(float(ray.height_after(first_step))) {
        const Vec2 least =
            glm::min(ray.per_step * double(first_step), ray.per_step * double(last_step_));
        corner_ = glm::floor(least + epsilon);
    }

    /// The first sample of the rectangle that the segment reads, counted from the receiver.
    glm::ivec2 corner() const { return corner_; }

    float start_height_m() const { return start_height_m_; }

    /// From near to far. They are listed on first use, because most segments are culled.
    const std::vector<Crossing>& crossings() {
        if (crossings_.empty()) {
            const bool x_is_main = std::abs(ray_.per_step.x) == 1;
            add_crossings(std::abs(ray_.per_step.x), {0, 1}, x_is_main);
            add_crossings(std::abs(ray_.per_step.y), {1, 0}, !x_is_main);
            add_crossings(std::abs(ray_.per_step.x + ray_.per_step.y), {1, -1}, false);
            std::ranges::sort(crossings_, {}, &Crossing::ray_height_m);
        }
        return crossings_;
    }

private:
    static constexpr double epsilon = 1e-7;

    /// Adds the crossings of the grid lines that run along `edge`. There are `rate` in each step.
    void add_crossings(double rate, glm::ivec2 edge, bool on_main_axis) {
        const int stride = HeightPatch::stored_side;
        for (int line = int(first_step_ * rate + epsilon) + 1; line <= last_step_ * rate + epsilon;
             ++line) {
            const double steps = std::min<double>(line / rate, last_step_);
            const Vec2 place = ray_.per_step * steps;
            const double along = edge.x != 0 ? place.x : place.y;
            const double fraction = std::max(0.0, along - std::floor(along + epsilon));
            const bool on_sample = fraction < 2 * epsilon;
            if (on_sample && !on_main_axis) {
                continue;  // Three grid lines meet at a sample, and one crossing is enough.
            }
            const glm::ivec2 from = glm::ivec2(glm::round(place - Vec2(edge) * fraction)) - corner_;
            const glm::ivec2 to = on_sample ? from : from + edge;
            crossings_.push_back({from.y * stride + from.x, to.y * stride + to.x, float(fraction),
                                  float(ray_.height_after(steps))});
        }
    }

    const GridRay& ray_;
    int first_step_;
    int last_step_;
    float start_height_m_;
    glm::ivec2 corner_;
    std::vector<Crossing> crossings_;
};

}  // namespace cesium_terrain
