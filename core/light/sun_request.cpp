#include "core/light/sun_request.hpp"

#include "core/base/error.hpp"

namespace cesium_terrain {

Sun SunRequest::position(SkyAngles usual) const {
    if (!time) {
        return Sun(SkyAngles{azimuth_deg.value_or(usual.azimuth_deg),
                             altitude_deg.value_or(usual.altitude_deg)});
    }
    if (time->end || !time->begin.clock_s) {
        throw bad_value("TIME", time->text,
                        concat("a time of day with an offset, such as ", time->text.substr(0, 10),
                               "T15:30+02:00"));
    }
    return Sun::at_time(time->begin.unix_s());
}

Period SunRequest::period(double lon_deg) const {
    if (!time) {
        throw bad_value(
            "TIME", "",
            "a day or a period for this layer, such as 2027-06-21 or 2027-03-01/2027-03-31");
    }
    const auto day_begins = [lon_deg](const WrittenTime& day) {
        return day.midnight_s - (day.clock_s ? day.offset_s : lon_deg / 360 * seconds_per_day);
    };
    const WrittenTime& first = time->begin;
    const WrittenTime last = time->end.value_or(first);
    const double begin_s = first.clock_s && time->end ? first.unix_s() : day_begins(first);
    const double end_s =
        last.clock_s && time->end ? last.unix_s() : day_begins(last) + seconds_per_day;
    constexpr double longest_period_days = 367;
    if (end_s <= begin_s || end_s - begin_s > longest_period_days * seconds_per_day) {
        throw bad_value("TIME", time->text,
                        "a period that ends after it begins, and within a year");
    }
    return {begin_s, end_s, step_minutes * 60};
}

}  // namespace cesium_terrain
