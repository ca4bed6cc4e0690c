#include "core/render/view/sight_lines.hpp"

#include "core/base/vectorize.hpp"

namespace cesium_terrain {

SightLines::SightLines(const Camera& camera, glm::ivec2 corner)
    : spreads_(camera.is_orthographic() ? 0 : 1),
      distance_m_(float(camera.distance_m())),
      ahead_(camera.axes()[2]),
      first_(camera.offset_in_world({Vec2(camera.from_screen({corner, spreads_})), 0})),
      per_x_(camera.axes()[0] * camera.pixel_size_m(1)),
      per_y_(camera.axes()[1] * camera.pixel_size_m(1)) {}

VECTORIZED void SightLines::locate(const Samples& samples, VectorBatch& offsets, float hair) const {
    const SightLines own = *this;  // A copy cannot be among what is written.
    const Samples at = samples;
    for (int i = 0; i < at.count; ++i) {
        const float inverse = 1 / at.nearness[i];
        const float flat_m = own.distance_m_ - at.nearness[i];
        const float depth_m = (own.spreads_ > 0 ? inverse : flat_m) * (1 - hair);
        const float widening = own.spreads_ > 0 ? depth_m : 1;
        set(offsets, i, own.ahead_ * depth_m + own.sideways(at.x[i], at.y[i]) * widening);
    }
}

VECTORIZED void SightLines::look_back(const FloatBatch& x, const FloatBatch& y, int count,
                                      VectorBatch& to_eye) const {
    const SightLines own = *this;
    for (int i = 0; i < count; ++i) {
        set(to_eye, i, -glm::normalize(own.ray(x[i], y[i])));
    }
}

}  // namespace cesium_terrain
