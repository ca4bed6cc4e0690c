// The rays from the eye through a screen tile, as directions in world space.
#pragma once

#include "core/base/vectorize.hpp"
#include "core/render/shading.hpp"
#include "core/render/view/camera.hpp"

namespace cesium_terrain {

/// Up to batch_size places in a screen tile, and what is seen there, as arrays of `count` values.
struct Samples {
    int count = 0;
    const float* x = nullptr;
    const float* y = nullptr;
    const float* nearness = nullptr;
    const std::uint32_t* ids = nullptr;
    const float* sunlit = nullptr;  ///< From Casters::attenuate_rest(). Null if that is all 1.
};

/// Receivers are moved towards the eye by this share, which is more than a depth's rounding error.
inline constexpr float depth_bias = 2e-5F;

class CameraRays {
public:
    CameraRays(const Camera& camera, glm::ivec2 corner)
        : perspective_(camera.is_orthographic() ? 0 : 1),
          distance_m_(float(camera.distance_m())),
          ahead_(camera.axes()[2]),
          first_(camera.axes() * Vec3(Vec2(camera.from_screen({corner, perspective_})), 0)),
          per_x_(camera.axes()[0] * camera.pixel_size_m(1)),
          per_y_(camera.axes()[1] * camera.pixel_size_m(1)) {}

    /// It points away from the eye, and is 1 long along the camera's axis.
    glm::vec3 ray(float x, float y) const { return ahead_ + sideways(x, y) * perspective_; }

    /// Finds the vector from the eye to what each sample sees, shortened by the fraction `bias`.
    VECTORIZED void locate(Samples samples, VectorBatch& offsets, float bias = 0) const {
        const CameraRays rays = *this;  // A copy cannot alias `offsets`, so the loop vectorizes.
        for (int i = 0; i < samples.count; ++i) {
            const float inverse = 1 / samples.nearness[i];
            const float flat_m = rays.distance_m_ - samples.nearness[i];
            const float depth_m = (rays.perspective_ > 0 ? inverse : flat_m) * (1 - bias);
            const float widening = rays.perspective_ > 0 ? depth_m : 1;
            set(offsets, i,
                rays.ahead_ * depth_m + rays.sideways(samples.x[i], samples.y[i]) * widening);
        }
    }

    /// Finds the unit vectors towards the eye.
    VECTORIZED void look_back(const FloatBatch& x, const FloatBatch& y, int count,
                              VectorBatch& to_eye) const {
        const CameraRays rays = *this;
        for (int i = 0; i < count; ++i) {
            set(to_eye, i, -glm::normalize(rays.ray(x[i], y[i])));
        }
    }

private:
    glm::vec3 sideways(float x, float y) const { return first_ + per_x_ * x + per_y_ * y; }

    float perspective_;  ///< 1, or 0 if the camera is orthographic.
    float distance_m_;
    glm::vec3 ahead_, first_, per_x_, per_y_;
};

}  // namespace cesium_terrain
