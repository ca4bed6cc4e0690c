// Where a user wants the sun: at given angles, at an instant, or all through a period.
#pragma once

#include <optional>
#include <string>

#include "core/base/time_text.hpp"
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
    std::optional<Time> time;  ///< Never together with an angle.
    double step_minutes = 10;

    /// The sun at the instant, or at the angles, with `usual` for those that were not given.
    Sun position(SkyAngles usual = {}) const;

    /// The day or the period. A date is the solar day at `lon_deg`.
    Period period(double lon_deg) const;
};

}  // namespace cesium_terrain
