// Where the sun is: at given angles, at an instant, or along its path over a period.
#pragma once

#include <functional>

#include "core/geo/geometry.hpp"
#include "core/light/leaf_season.hpp"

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

    /// Under this sun, deciduous trees are in leaf for this share of the time.
    float in_leaf() const { return in_leaf_; }
    Sun with_leaves(double share) const {
        Sun sun = *this;
        sun.in_leaf_ = float(share);
        return sun;
    }

private:
    Vec3 direction_;
    float in_leaf_ = 1;
    bool is_true_ = false;
};

/// Light from one direction, and what it counts for: hours, energy, or a share of the sky.
struct Beam {
    Sun sun;
    double weight = 0;
    double unix_s = 0;  ///< For the sun's path: the mean of the times that it stands for.
};

/// A span of time, and how often the sun is placed in it.
struct Period {
    double begin_unix_s = 0;
    double end_unix_s = 0;
    double step_s = 0;
    LeafSeason leaves = {};

    int steps() const {
        return std::max(1, int(std::ceil((end_unix_s - begin_unix_s) / step_s - 1e-6)));
    }
    /// The step, shortened so that a whole number of them fills the period.
    double even_step_s() const { return (end_unix_s - begin_unix_s) / steps(); }
    /// A little less than the Earth turns in a step, so that no two steps of a day share a bin.
    double step_deg() const;
};

/// The weight of a step, from its time, its sun and its hours.
using StepWeight = std::function<double(double, const Sun&, double)>;

/// The sun at the middle of each step of a period that has any weight. Positions on different days
/// are merged if they fall in one bin, which spans `bin_deg` of hour angle and of declination, and
/// are on the same side of the horizon of a place with those `axes`.
std::vector<Beam> sun_path(const Period& period, Vec2 bin_deg, const glm::dmat3& axes,
                           const StepWeight& weight_of);

/// That path with night included, and weighted by hours. A day keeps every step, and no period
/// has much over four times as many beams.
std::vector<Beam> sun_path(const Period& period, const glm::dmat3& axes);

/// The hours of such a path in which the sun is up.
double daylight_hours(std::span<const Beam> path, const glm::dmat3& axes);

}  // namespace cesium_terrain
