#include "core/light/sky.hpp"

#include "core/geo/tiling.hpp"

namespace cesium_terrain {

std::vector<Beam> even_sky(double total, double in_leaf, int count) {
    // Each beam stands for an equal ring of the sky, and the golden angle spreads their azimuths
    // (Vogel, Mathematical Biosciences 44, 1979).
    std::vector<Beam> beams;
    beams.reserve(count);
    for (int i = 0; i < count; ++i) {
        const SkyAngles angles{std::fmod(360 * std::numbers::phi * i, 360),
                               std::asin((i + 0.5) / count) / radians_per_degree};
        beams.push_back({Sun(angles).with_leaves(in_leaf), 2 * total / count});
    }
    return beams;
}

std::vector<Beam> overcast_sky(double in_leaf, int count) {
    std::vector<Beam> beams = even_sky(100, in_leaf, count);
    for (Beam& beam : beams) {
        beam.weight *= (1 + 2 * beam.sun.direction().z) * 3 / 7;
    }
    return beams;
}

std::vector<Beam> energy_beams(const Period& period, const glm::dmat3& axes,
                               const std::function<Irradiance(double, double)>& irradiance_at,
                               int sky_count) {
    constexpr double band_deg = 4;
    double diffuse_kwh = 0;
    double diffuse_in_leaf_kwh = 0;
    std::vector<Beam> beams =
        sun_path(period, {period.step_deg(), band_deg}, axes,
                 [&](double unix_s, const Sun& sun, double hours) {
                     const double altitude_deg = SkyAngles::of(sun.seen_from(axes)).altitude_deg;
                     const Irradiance watts =
                         altitude_deg > 0 ? irradiance_at(unix_s, altitude_deg) : Irradiance();
                     const double kwh = watts.diffuse_horizontal * hours / 1000;
                     diffuse_kwh += kwh;
                     diffuse_in_leaf_kwh += period.leaves.is_in_leaf(unix_s) ? kwh : 0;
                     return watts.direct_normal * hours / 1000;
                 });
    if (diffuse_kwh > 0) {
        std::ranges::copy(even_sky(diffuse_kwh, diffuse_in_leaf_kwh / diffuse_kwh, sky_count),
                          std::back_inserter(beams));
    }
    return beams;
}

}  // namespace cesium_terrain
