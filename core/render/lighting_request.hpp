// The lights that a user wants, and the defaults that complete them for a position of the sun.
#pragma once

#include "core/light/sun.hpp"
#include "core/render/shading.hpp"

namespace cesium_terrain {

struct LightingRequest {
    std::vector<Light> further_lights;
    std::optional<double> headlight;
    std::optional<double> ambient;
    std::optional<double> sun_intensity;
    bool is_multidirectional = false;

    Lighting lighting(bool in_colour, const SkyAngles& sun_angles) const;
};

}  // namespace cesium_terrain
