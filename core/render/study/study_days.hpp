// The days of a study, and the sun's positions on each.
#pragma once

#include <string>

#include "core/light/sun_request.hpp"

namespace cesium_terrain {

/// When the sun counts.
struct StudyHours {
    Vec2 clock_h{0, 24};
    double least_altitude_deg = 5;
};

struct StudyDay {
    /// An hour by the clock.
    struct Moment {
        int hour = 0;
        Sun sun;
        SkyAngles angles;
    };

    std::string date;
    double in_leaf;
    std::vector<Beam> beams;      ///< Weighted by hours.
    std::vector<Moment> moments;  ///< Each whole hour at which the sun counts.

    /// `axes` are east, north and up at the site. `sun` gives the zone, the step and the leaves.
    StudyDay(const WrittenTime& day, const StudyHours& hours, const SunRequest& sun,
             const glm::dmat3& axes);

    /// What open ground gets.
    double open_hours() const;
};

}  // namespace cesium_terrain
