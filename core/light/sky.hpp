// The sun and the sky as beams, each from one direction. Whatever a surface receives is a sum over
// them: each beam's weight, times the share that passes the casters, times the cosine to the
// normal.
#pragma once

#include "core/light/sun.hpp"
#include "core/light/weather.hpp"

namespace cesium_terrain {

/// An evenly bright sky, which gives open level ground `total`.
std::vector<Beam> even_sky(double total, double in_leaf, int count);

/// The CIE's standard overcast sky, which is three times as bright overhead as at the horizon. It
/// gives open level ground 100.
std::vector<Beam> overcast_sky(double in_leaf, int count);

/// The kWh per square metre that come from the sun's path and from the sky in a period. `axes` are
/// east, north and up at the scene. `irradiance_at` gets a time and the sun's altitude in degrees,
/// and only by day.
std::vector<Beam> energy_beams(const Period& period, const glm::dmat3& axes,
                               const std::function<Irradiance(double, double)>& irradiance_at,
                               int sky_count);

}  // namespace cesium_terrain
