#include "core/light/sky.hpp"

#include "core/geo/tiling.hpp"

namespace cesium_terrain {

std::vector<Beam> even_sky(double total) {
    // Each beam stands for an equal ring of the sky, and the golden angle spreads their azimuths
    // (Vogel, Mathematical Biosciences 44, 1979).
    constexpr int count = 128;
    std::vector<Beam> beams;
    beams.reserve(count);
    for (int i = 0; i < count; ++i) {
        const SkyAngles angles{std::fmod(360 * std::numbers::phi * i, 360),
                               std::asin((i + 0.5) / count) / radians_per_degree};
        beams.push_back({Sun(angles), 2 * total / count});
    }
    return beams;
}

std::vector<Beam> energy_beams(const Period& period, const glm::dmat3& axes,
                               const std::function<Irradiance(double, double)>& irradiance_at) {
    constexpr double band_deg = 4;
    double diffuse_kwh = 0;
    std::vector<Beam> beams =
        sun_path(period, band_deg, [&](double unix_s, const Sun& sun, double hours) {
            const double altitude_deg = SkyAngles::of(sun.seen_from(axes)).altitude_deg;
            const Irradiance watts =
                altitude_deg > 0 ? irradiance_at(unix_s, altitude_deg) : Irradiance();
            diffuse_kwh += watts.diffuse_horizontal * hours / 1000;
            return watts.direct_normal * hours / 1000;
        });
    if (diffuse_kwh > 0) {
        std::ranges::copy(even_sky(diffuse_kwh), std::back_inserter(beams));
    }
    return beams;
}

}  // namespace cesium_terrain
