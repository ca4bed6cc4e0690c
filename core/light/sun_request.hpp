// Where a user wants the sun: at given angles, at an instant, or all through a period.
#pragma once

#include <optional>
#include <string>

#include "core/base/time_text.hpp"
#include "core/light/clock.hpp"
#include "core/light/sun.hpp"

namespace cesium_terrain {

struct SunRequest {
    /// An instant, a date, or a period from one of those to another.
    struct Time {
        std::string text;
        WrittenTime begin;
        std::optional<WrittenTime> end;
    };

    std::optional<double> azimuth_deg;
    std::optional<double> altitude_deg;
    std::optional<Time> time;   ///< Never together with an angle.
    std::optional<Clock> zone;  ///< For times without an offset, which need one.
    std::optional<LeafSeason> leaves;
    double step_minutes = 10;

    // `lon_lat_deg` is the scene's place.

    /// The sun at the instant, or at the angles, with `usual` for those that were not given.
    Sun position(Vec2 lon_lat_deg, SkyAngles usual = {}) const;
    Sun position_at(double unix_s, Vec2 lon_lat_deg) const;

    /// The day or the period. Without a zone, a date is the solar day.
    Period period(Vec2 lon_lat_deg) const;

    /// Whether `time` is a day or a period, and not an instant.
    bool is_span() const { return time && (time->end || !time->begin.clock_s); }

    /// Evenly spaced instants through that span. A day runs from sunrise to sunset.
    std::vector<double> sweep(Vec2 lon_lat_deg, int count) const;

    /// An instant on the clock that `time` was given by, as "2027-06-21  15:30 UTC+02:00".
    std::string reading_at(double unix_s, double lon_deg) const;

    /// For light that is not the sun's: 1 if trees are in leaf when `time` begins, or ever.
    double in_leaf(Vec2 lon_lat_deg) const;

    Clock clock() const { return zone.value_or(Clock()); }
    LeafSeason leaves_at(Vec2 lon_lat_deg) const {
        return leaves.value_or(LeafSeason::usual_at(lon_lat_deg.y));
    }
};

}  // namespace cesium_terrain
