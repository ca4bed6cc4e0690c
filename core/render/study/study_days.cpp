#include "core/render/study/study_days.hpp"

#include "core/geo/ground_frame.hpp"

namespace cesium_terrain {

StudyDay::StudyDay(const WrittenTime& day, const StudyHours& hours, const SunRequest& sun,
                   const glm::dmat3& axes)
    : date(date_text(day.midnight_s)),
      // The leaves are those of the local date all day, whatever the date is in Greenwich.
      in_leaf(sun.leaves_at(lon_lat_of(axes)).is_in_leaf(day.midnight_s) ? 1 : 0) {
    const Vec2 place = lon_lat_of(axes);
    const auto instant = [&](double hour) {
        return sun.clock().first_at(day.midnight_s + 3600 * hour, place.x);
    };
    const auto counts = [&](const Sun& own) {
        return SkyAngles::of(own.seen_from(axes)).altitude_deg >= hours.least_altitude_deg;
    };

    const Period period{instant(hours.clock_h.x), instant(hours.clock_h.y), sun.step_minutes * 60};
    beams =
        sun_path(period, {period.step_deg(), 1}, axes,
                 [&](double, const Sun& own, double step_h) { return counts(own) ? step_h : 0; });
    for (Beam& beam : beams) {
        beam.sun = beam.sun.with_leaves(in_leaf);
    }
    for (int hour = int(std::ceil(hours.clock_h.x)); hour <= std::min(23.0, hours.clock_h.y);
         ++hour) {
        if (const Sun own = Sun::at_time(instant(hour)).with_leaves(in_leaf); counts(own)) {
            moments.push_back({hour, own, SkyAngles::of(own.seen_from(axes))});
        }
    }
}

double StudyDay::open_hours() const {
    double hours = 0;
    for (const Beam& beam : beams) {
        hours += beam.weight;
    }
    return hours;
}

}  // namespace cesium_terrain
