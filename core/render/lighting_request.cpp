#include "core/render/lighting_request.hpp"

namespace cesium_terrain {
namespace {

/// Air scatters blue out of the beam, so a low sun is warm. It is also made stronger, as an eye
/// would adapt to it.
Colour sunlight(double altitude_deg) {
    // The air in the way, where 1 is that overhead (Kasten and Young, Applied Optics 28, 1989).
    const double seen_deg = std::max(altitude_deg, 1.0);
    const double height = SkyAngles{0, seen_deg}.direction().z;
    const auto air_mass = float(1 / (height + 0.50572 * std::pow(seen_deg + 6.07995, -1.6364)));
    return glm::exp(Colour(0.010F, 0.052F, 0.135F) * -air_mass) *
           float(0.68 / std::pow(std::max(0.12, height), 0.7));
}

void add_sky(const SkyAngles& sun, const Colour& sunlight, Lighting& lighting) {
    const auto day = float(glm::smoothstep(4.0, 25.0, sun.altitude_deg));
    const auto twilight = float(glm::smoothstep(-8.0, 4.0, sun.altitude_deg));
    lighting.sky =
        glm::mix(Colour(0.10F, 0.12F, 0.20F),
                 glm::mix(Colour(0.47F, 0.51F, 0.64F), Colour(0.39F, 0.45F, 0.53F), day), twilight);
    lighting.ground =
        0.45F * lighting.sky + 0.32F * float(std::max(0.0, sun.direction().z)) * sunlight;
    // The sky is brightest on the sun's side, which keeps some relief inside shadows.
    lighting.sky_axis = SkyAngles{sun.azimuth_deg, 42}.direction();
}

}  // namespace

Lighting LightingRequest::lighting(bool in_colour, const SkyAngles& sun_angles) const {
    Lighting lighting;
    Light sun{.from = Light::From::sun};
    if (in_colour) {
        sun.colour = sunlight(sun_angles.altitude_deg);
    }
    if (sun_intensity) {
        sun.colour *= float(*sun_intensity) / sun.colour.x;
    }
    if (ambient) {
        lighting.ambient = Colour(float(*ambient));
    } else if (in_colour) {
        add_sky(sun_angles, sun.colour, lighting);
        lighting.white = sun_intensity ? 1 : sun.colour.x + lighting.sky.z;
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
