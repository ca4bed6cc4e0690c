#pragma once

#include "core/render/shading.hpp"
#include "core/render/view/camera.hpp"

namespace cesium_terrain {

/// Up to batch_size places in a screen tile, and what is seen there. Each pointer is to as many
/// values.
struct Samples {
    int count = 0;
    const float* x = nullptr;
    const float* y = nullptr;
    const float* nearness = nullptr;
    const std::uint32_t* ids = nullptr;
    const float* unshadowed = nullptr;  ///< 0 where a building hides the sun. Null if none does.
};

/// The rays through a screen tile, as directions in the world.
class SightLines {
public:
    SightLines(const Camera& camera, glm::ivec2 corner);

    /// Away from the eye, and 1 long along the camera's axis.
    glm::vec3 ray(float x, float y) const { return ahead_ + sideways(x, y) * spreads_; }

    /// From the eye to what each sample sees, less `hair` of its distance.
    void locate(const Samples& samples, VectorBatch& offsets, float hair = 0) const;

    /// Unit vectors towards the eye.
    void look_back(const FloatBatch& x, const FloatBatch& y, int count, VectorBatch& to_eye) const;

private:
    glm::vec3 sideways(float x, float y) const { return first_ + per_x_ * x + per_y_ * y; }

    float spreads_;  ///< 1 in perspective, and else 0.
    float distance_m_;
    glm::vec3 ahead_;
    glm::vec3 first_;
    glm::vec3 per_x_;
    glm::vec3 per_y_;
};

}  // namespace cesium_terrain
