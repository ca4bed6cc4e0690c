// The sun's place follows Newcomb's theory with its five largest perturbations, in the form of
// J. Meeus, "Astronomical Formulae for Calculators". Refraction is Saemundsson's, as in NREL's SPA.

#include "core/light/sun.hpp"

#include <map>
#include <tuple>

#include "core/base/time_text.hpp"
#include "core/geo/tiling.hpp"

namespace cesium_terrain {
namespace {

double sin_deg(double degrees) {
    return std::sin(degrees * radians_per_degree);
}

double cos_deg(double degrees) {
    return std::cos(degrees * radians_per_degree);
}

/// Against the mean equinox of the date. `t` counts Julian centuries from 1900 January 0.5.
double true_longitude_deg(double t) {
    const double mean = 279.69668 + (36000.76892 + 0.0003025 * t) * t;
    const double anomaly = 358.47583 + (35999.04975 - 0.000150 * t) * t;
    const double centre = (1.919460 - (0.004789 + 0.000014 * t) * t) * sin_deg(anomaly) +
                          (0.020094 - 0.000100 * t) * sin_deg(2 * anomaly) +
                          0.000293 * sin_deg(3 * anomaly);
    const double venus =
        0.00134 * cos_deg(153.23 + 22518.7541 * t) + 0.00154 * cos_deg(216.57 + 45037.5082 * t);
    const double jupiter = 0.00200 * cos_deg(312.69 + 32964.3577 * t);
    const double moon = 0.00179 * sin_deg(350.74 + 445267.1142 * t);
    const double long_period = 0.00178 * sin_deg(231.19 + 20.20 * t);
    return mean + centre + venus + jupiter + moon + long_period;
}

/// For 1000 hPa and 10 °C.
double refraction_deg(double altitude_deg) {
    constexpr double set_deg = -0.8333;
    if (altitude_deg < set_deg) {
        return 0;
    }
    const double bent_deg = altitude_deg + 10.3 / (altitude_deg + 5.11);
    return (1000.0 / 1010) * (1.02 / 60) * cos_deg(bent_deg) / sin_deg(bent_deg);
}

}  // namespace

SkyAngles SkyAngles::of(const Vec3& direction) {
    const double azimuth_deg = std::atan2(direction.x, direction.y) / radians_per_degree;
    return {azimuth_deg < 0 ? azimuth_deg + 360 : azimuth_deg,
            std::atan2(direction.z, glm::length(Vec2(direction))) / radians_per_degree};
}

Vec3 SkyAngles::direction() const {
    const double level = cos_deg(altitude_deg);
    return {sin_deg(azimuth_deg) * level, cos_deg(azimuth_deg) * level, sin_deg(altitude_deg)};
}

Sun Sun::at_time(double unix_s) {
    // Terrestrial time's lead over UTC. It drifts, but a minute moves the sun by only 0.0007°.
    constexpr double delta_t_s = 69;
    constexpr double aberration_deg = 0.00569;
    const double days_since_2000 = unix_s / seconds_per_day - 10957.5;
    const double t = 1 + (days_since_2000 + delta_t_s / seconds_per_day) / 36525;

    const double lunar_node_deg = 259.18 - 1934.142 * t;
    const double nutation_deg =
        -0.00479 * sin_deg(lunar_node_deg) - 0.00035 * sin_deg(199.4 + 72001.54 * t);
    const double obliquity_deg = 23.452294 - 0.0130125 * t + 0.00256 * cos_deg(lunar_node_deg);
    const double longitude_deg = true_longitude_deg(t) + nutation_deg - aberration_deg;
    const double sidereal_deg = 280.46061837 + 360.98564736629 * days_since_2000 +
                                0.000387933 * (t - 1) * (t - 1) +
                                nutation_deg * cos_deg(obliquity_deg);

    const Vec3 among_stars(cos_deg(longitude_deg), sin_deg(longitude_deg) * cos_deg(obliquity_deg),
                           sin_deg(longitude_deg) * sin_deg(obliquity_deg));
    const glm::dmat2 earth(cos_deg(sidereal_deg), -sin_deg(sidereal_deg), sin_deg(sidereal_deg),
                           cos_deg(sidereal_deg));
    return towards({earth * Vec2(among_stars), among_stars.z});
}

Sun Sun::towards(const Vec3& direction) {
    Sun sun;
    sun.direction_ = glm::normalize(direction);
    sun.is_true_ = true;
    return sun;
}

Vec3 Sun::seen_from(const glm::dmat3& axes) const {
    if (!is_true_) {
        return direction_;
    }
    constexpr double parallax_deg = 0.00244;
    SkyAngles angles = SkyAngles::of(direction_ * axes);
    angles.altitude_deg -= parallax_deg * cos_deg(angles.altitude_deg);
    angles.altitude_deg += refraction_deg(angles.altitude_deg);
    return angles.direction();
}

double Period::step_deg() const {
    return 0.99 * even_step_s() / seconds_per_day * 360;
}

std::vector<Beam> sun_path(const Period& period, Vec2 bin_deg, const glm::dmat3& axes,
                           const StepWeight& weight_of) {
    struct Sum {
        Vec3 direction{0};
        double weight = 0, in_leaf = 0, unix_s = 0;
    };
    std::map<std::tuple<long, long, bool>, Sum> sums;
    const double step_s = period.even_step_s();
    for (int step = 0; step < period.steps(); ++step) {
        const double unix_s = period.begin_unix_s + (step + 0.5) * step_s;
        const Sun sun = Sun::at_time(unix_s);
        const double weight = weight_of(unix_s, sun, step_s / 3600);
        if (weight <= 0) {
            continue;
        }
        // The bands' bins are staggered, so that the edges of their shadows do not pile up.
        const SkyAngles angles = SkyAngles::of(sun.direction());
        const double band = std::floor(angles.altitude_deg / bin_deg.y);
        const double bin = std::floor(angles.azimuth_deg / bin_deg.x + band * std::numbers::phi);
        Sum& sum = sums[{long(band), long(bin), sun.seen_from(axes).z > 0}];
        sum.direction += weight * sun.direction();
        sum.weight += weight;
        sum.in_leaf += period.leaves.is_in_leaf(unix_s) ? weight : 0;
        sum.unix_s += weight * unix_s;
    }
    std::vector<Beam> beams;
    beams.reserve(sums.size());
    for (const auto& [bin, sum] : sums) {
        beams.push_back({Sun::towards(sum.direction).with_leaves(sum.in_leaf / sum.weight),
                         sum.weight, sum.unix_s / sum.weight});
    }
    return beams;
}

std::vector<Beam> sun_path(const Period& period, const glm::dmat3& axes) {
    Interval declination_deg;
    for (int day = 0; period.begin_unix_s + day * seconds_per_day <= period.end_unix_s; ++day) {
        const Vec3 sun = Sun::at_time(period.begin_unix_s + day * seconds_per_day).direction();
        const auto own_deg = float(SkyAngles::of(sun).altitude_deg);
        declination_deg.add(&own_deg, 1);
    }
    // Bins are as near to square as they can be without being narrower than a step.
    constexpr double days_worth = 3.4;
    const double area_deg2 =
        period.step_deg() *
        std::max(0.5, (declination_deg.high - declination_deg.low) / days_worth);
    const double width_deg = std::max(period.step_deg(), std::sqrt(area_deg2));
    const bool is_one_day = period.end_unix_s - period.begin_unix_s < 1.5 * seconds_per_day;
    return sun_path(period, {is_one_day ? period.step_deg() : width_deg, area_deg2 / width_deg},
                    axes, [](double, const Sun&, double hours) { return hours; });
}

double daylight_hours(std::span<const Beam> path, const glm::dmat3& axes) {
    double hours = 0;
    for (const Beam& beam : path) {
        hours += beam.sun.seen_from(axes).z > 0 ? beam.weight : 0;
    }
    return hours;
}

}  // namespace cesium_terrain
