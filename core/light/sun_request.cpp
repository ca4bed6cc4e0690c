#include "core/light/sun_request.hpp"

#include "core/base/error.hpp"

namespace cesium_terrain {

Sun SunRequest::position(Vec2 lon_lat_deg, SkyAngles usual) const {
    if (!time) {
        return Sun(SkyAngles{azimuth_deg.value_or(usual.azimuth_deg),
                             altitude_deg.value_or(usual.altitude_deg)})
            .with_leaves(in_leaf(lon_lat_deg));
    }
    if (time->end || !time->begin.clock_s) {
        throw bad_value("TIME", time->text,
                        concat("a time of day with an offset, such as ", time->text.substr(0, 10),
                               "T15:30+02:00"));
    }
    return position_at(clock().unix_s(time->begin, lon_lat_deg.x), lon_lat_deg);
}

Sun SunRequest::position_at(double unix_s, Vec2 lon_lat_deg) const {
    return Sun::at_time(unix_s).with_leaves(leaves_at(lon_lat_deg).is_in_leaf(unix_s) ? 1 : 0);
}

double SunRequest::in_leaf(Vec2 lon_lat_deg) const {
    const LeafSeason season = leaves_at(lon_lat_deg);
    return (time ? season.is_in_leaf(time->begin.local_s()) : season.is_ever_in_leaf()) ? 1 : 0;
}

Period SunRequest::period(Vec2 lon_lat_deg) const {
    if (!time) {
        throw bad_value(
            "TIME", "",
            "a day or a period for this layer, such as 2027-06-21 or 2027-03-01/2027-03-31");
    }
    const double lon_deg = lon_lat_deg.x;
    const auto midnight = [&](const WrittenTime& day, int days_later) {
        const double local_s = day.midnight_s + days_later * seconds_per_day;
        return zone ? zone->first_at(local_s, lon_deg)
                    : local_s - day.offset_s.value_or(lon_deg / 360 * seconds_per_day);
    };
    const WrittenTime& first = time->begin;
    const WrittenTime last = time->end.value_or(first);
    const double begin_s =
        first.clock_s && time->end ? clock().unix_s(first, lon_deg) : midnight(first, 0);
    const double end_s =
        last.clock_s && time->end ? clock().unix_s(last, lon_deg) : midnight(last, 1);
    constexpr double longest_period_days = 367;
    if (end_s <= begin_s || end_s - begin_s > longest_period_days * seconds_per_day) {
        throw bad_value("TIME", time->text,
                        "a period that ends after it begins, and within a year");
    }
    return {begin_s, end_s, step_minutes * 60, leaves_at(lon_lat_deg)};
}

}  // namespace cesium_terrain
