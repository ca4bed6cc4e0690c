// The shading function of maps and views, which turns lights and materials into colour.
#pragma once

#include <array>

#include "core/base/colour.hpp"

namespace cesium_terrain {

struct Light {
    enum class From {
        direction,  ///< The fixed direction below.
        sun,        ///< Fragments::to_sun. Only this light is stopped by shadows.
        eye         ///< A headlight.
    };

    From from = From::direction;
    glm::vec3 direction{0, 0, 1};  ///< East, north and up, towards the light.
    Colour colour{1};              ///< Times its intensity.
    bool on_terrain = true;
    bool on_buildings = true;
};

struct Lighting {
    Colour ambient{0};  ///< It comes from all around, and nothing stops it.

    /// What an open surface gets if it faces `sky_axis`, and if it faces away, towards the ground.
    /// Both are dimmed by Fragments::open_sky.
    Colour sky{0};
    Colour ground{0};
    glm::vec3 sky_axis{0, 0, 1};

    /// The light that is shown as white. If it is over 1, bright tones are compressed to fit.
    float white = 1;

    std::vector<Light> lights;

    bool has_sky() const { return sky != Colour(0); }
    bool has_headlight() const {
        return std::ranges::any_of(
            lights, [](const Light& light) { return light.from == Light::From::eye; });
    }
};

inline constexpr float matte = 0;
inline constexpr float glossy = 0.55F;

/// Points are shaded many at a time, one array for each quantity, which suits vector instructions.
inline constexpr int batch_size = 256;
using FloatBatch = std::array<float, batch_size>;
using VectorBatch = std::array<FloatBatch, 3>;

inline void set(VectorBatch& batch, int i, const glm::vec3& value) {
    batch[0][i] = value.x;
    batch[1][i] = value.y;
    batch[2][i] = value.z;
}

inline void fill(VectorBatch& batch, const glm::vec3& value, int count = batch_size) {
    for (int axis = 0; axis < 3; ++axis) {
        std::fill_n(batch[axis].begin(), count, value[axis]);
    }
}

/// Points on surfaces. Directions are unit vectors of east, north and up.
struct Fragments {
    int count = batch_size;
    VectorBatch normal;
    VectorBatch to_eye;
    VectorBatch to_sun;
    FloatBatch sunlit;       ///< From 0 in shadow to 1.
    FloatBatch open_sky;     ///< The share of the sky's light that arrives, from 0 to 1.
    FloatBatch is_building;  ///< 0 or 1.
    VectorBatch colour;      ///< Of the material.
    FloatBatch gloss;        ///< Of the material: the strength of its highlights.
};

enum class Channels {
    grey,  ///< Only the first channel, and no highlights.
    colour
};

/// Sums the ambient light, the sky's, Lambert's diffuse and Blinn's specular light, and then maps
/// the sum to what a display can show.
void shade(const Fragments& fragments, const Lighting& lighting, Channels channels,
           VectorBatch& light);

}  // namespace cesium_terrain
