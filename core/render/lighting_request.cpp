#include "core/render/lighting_request.hpp"

namespace cesium_terrain {

Lighting LightingRequest::lighting(bool in_colour, const SkyAngles& sun_angles) const {
    Lighting lighting;
    Light sun{.from = Light::From::sun};
    if (in_colour) {
        // A warm sun under a cool sky. A low sun is made stronger, as an eye would adapt to it.
        const auto height = float(std::max(0.12, sun_angles.direction().z));
        sun.colour = Colour(1.0F, 0.92F, 0.76F) * (0.70F / std::sqrt(height));
        lighting.ambient = {0.15F, 0.17F, 0.23F};
    }
    if (sun_intensity) {
        sun.colour *= float(*sun_intensity) / sun.colour.x;
    }
    if (ambient) {
        lighting.ambient = Colour(float(*ambient));
    } else if (in_colour) {
        // The sky is brightest on the sun's side, which keeps some relief inside shadows.
        lighting.lights.push_back({.direction = SkyAngles{sun_angles.azimuth_deg, 60}.direction(),
                                   .colour = {0.22F, 0.26F, 0.33F}});
    }
    if (is_multidirectional) {
        // gdaldem's four azimuths around its default of 315°, with the sun's own as the strongest.
        for (const double turn_deg : {-90.0, -45.0, 45.0}) {
            const SkyAngles angles{sun_angles.azimuth_deg + turn_deg, sun_angles.altitude_deg};
            lighting.lights.push_back(
                {.direction = angles.direction(), .colour = sun.colour * 0.2F});
        }
        sun.colour *= 0.4F;
    }
    lighting.lights.push_back(sun);
    if (headlight) {
        lighting.lights.push_back({.from = Light::From::eye, .colour = Colour(float(*headlight))});
    }
    lighting.lights.insert(lighting.lights.end(), further_lights.begin(), further_lights.end());
    return lighting;
}

}  // namespace cesium_terrain
