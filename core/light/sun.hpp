// Where the sun is: at given angles, at an instant, or along its path over a period.
#pragma once

#include "core/geo/geometry.hpp"

namespace cesium_terrain {

/// A direction in the sky: clockwise from north, and up from the horizon.
struct SkyAngles {
    double azimuth_deg = 315;
    double altitude_deg = 45;

    /// From a unit vector of east, north and up.
    static SkyAngles of(const Vec3& direction);
    Vec3 direction() const;
};

/// The light that casts shadows: at the same angles everywhere, or the true sun of an instant.
class Sun {
public:
    Sun() : Sun(SkyAngles{}) {}
    explicit Sun(SkyAngles angles) : direction_(angles.direction()) {}

    /// `unix_s` counts seconds since 1970 in UTC.
    static Sun at_time(double unix_s);

    /// The true sun in a direction from the centre of the Earth.
    static Sun towards(const Vec3& direction);

    bool is_true() const { return is_true_; }

    /// Earth-centred for the true sun, and otherwise east, north and up.
    const Vec3& direction() const { return direction_; }

    /// East, north and up towards where it is seen, from a place with those `axes`. The true sun is
    /// lifted by refraction.
    Vec3 seen_from(const glm::dmat3& axes) const;

private:
    Vec3 direction_;
    bool is_true_ = false;
};

/// A position of the sun, and the time that it stands for.
struct SunSample {
    Sun sun;
    double hours = 0;
};

/// The sun at the middle of each step of a period, night included. Positions on different days that
/// are within a degree of declination and a step of each other are merged.
std::vector<SunSample> sun_path(double begin_unix_s, double end_unix_s, double step_s);

}  // namespace cesium_terrain
