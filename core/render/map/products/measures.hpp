// What the products share for measuring at sensors.
#pragma once

#include "core/render/map/map_product.hpp"

namespace cesium_terrain {

/// MapProduct::measure for a value that follows from a sensor and the direction to the sun.
template <double (*Value)(const Sensor&, const Vec3&)>
std::vector<double> measure_each(const Scene& scene, const Sun& sun,
                                 std::span<const Sensor> sensors, const Context& /*context*/) {
    std::vector<double> values(sensors.size());
    const Vec3 to_sun =
        sensors.empty()
            ? Vec3(0)
            : sun.seen_from(scene.geometry->frame_at(sensors[sensors.size() / 2].place).axes);
    std::ranges::transform(sensors, values.begin(),
                           [&](const Sensor& sensor) { return Value(sensor, to_sun); });
    return values;
}

inline std::vector<double> sum_beams(const Scene& scene, std::span<const Beam> beams,
                                     Incidence incidence, std::span<const Sensor> sensors,
                                     const Context& context) {
    const auto received =
        receive(sensors, beams, incidence, {*scene.geometry, scene.casters}, context);
    std::vector<double> sums(sensors.size());
    std::ranges::transform(received.front(), sums.begin(), &Received::sum);
    return sums;
}

/// MapProduct::measure for the sum of the scene's beams.
template <Incidence Kind>
std::vector<double> measure_beams(const Scene& scene, const Sun& /*sun*/,
                                  std::span<const Sensor> sensors, const Context& context) {
    return sum_beams(scene, scene.beams, Kind, sensors, context);
}

}  // namespace cesium_terrain
