// How much sunlight reaches open ground: as a weather file has it, or under a clear sky.
#pragma once

#include <string_view>
#include <vector>

#include "core/geo/geometry.hpp"

namespace cesium_terrain {

/// In watts per square metre.
struct Irradiance {
    double direct_normal = 0;       ///< From the sun's disc, on a surface that faces it.
    double diffuse_horizontal = 0;  ///< From the rest of the sky, on level ground.
};

/// The clear sky of the European Solar Radiation Atlas (Rigollier, Bauer and Wald, Solar Energy 68,
/// 2000). `turbidity` is Linke's factor.
Irradiance clear_sky(double unix_s, double sun_altitude_deg, double ground_m, double turbidity);

/// The hours of an EnergyPlus weather (EPW) file. They stand for the same dates of any year.
class Weather {
public:
    explicit Weather(std::string_view epw);

    Vec2 lon_lat_deg() const { return lon_lat_deg_; }

    /// Throws if the file has no values for that hour.
    Irradiance at(double unix_s) const;

private:
    struct Hour {
        Irradiance sum;
        int count = 0;  ///< A file may have several rows for an hour.
    };

    void add_row(const std::vector<std::string_view>& fields);

    Vec2 lon_lat_deg_{0};
    double offset_s_ = 0;      ///< How far the file's standard time is ahead of UTC.
    std::vector<Hour> hours_;  ///< For twelve months of 31 days.
};

}  // namespace cesium_terrain
