// Light at any places, such as windows or a grid over walls: each sensor is a small flat surface,
// for which beams are summed past the casters.
#pragma once

#include <span>

#include "core/base/context.hpp"
#include "core/light/caster.hpp"
#include "core/light/sun.hpp"

namespace cesium_terrain {

struct Sensor {
    Vec3 place{0};         ///< In a map's raster space.
    Vec3 normal{0, 0, 1};  ///< East, north and up.
};

/// What a sensor has received.
struct Received {
    double sum = 0;
    /// For a day's path: from when to when the sun, or at least half of its light, arrives.
    double first_unix_s = infinity;
    double last_unix_s = -infinity;
};

enum class Incidence {
    any,    ///< A beam counts in full if it comes from in front, as for hours of sun.
    cosine  ///< It counts by the cosine of its angle to the normal, as for energy.
};

/// What stands in the light's way in one or more states of a scene, such as now and as proposed.
struct Surroundings {
    const GroundGeometry& geometry;
    const Casters& shared;
    std::vector<const Casters*> states = {nullptr};  ///< What each adds. Null for nothing.
};

/// The sum of the beams' weights that reach each sensor, in each state.
std::vector<std::vector<Received>> receive(std::span<const Sensor> sensors,
                                           std::span<const Beam> beams, Incidence incidence,
                                           const Surroundings& surroundings,
                                           const Context& context);

}  // namespace cesium_terrain
