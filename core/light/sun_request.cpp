#include "core/light/sun_request.hpp"

#include "core/base/error.hpp"
#include "core/geo/ground_frame.hpp"

namespace cesium_terrain {

Sun SunRequest::position(Vec2 lon_lat_deg, SkyAngles usual) const {
    if (!time) {
        return Sun(SkyAngles{azimuth_deg.value_or(usual.azimuth_deg),
                             altitude_deg.value_or(usual.altitude_deg)})
            .with_leaves(in_leaf(lon_lat_deg));
    }
    if (is_span()) {
        throw bad_value("TIME", time->text,
                        concat("a time of day with an offset, such as ", time->text.substr(0, 10),
                               "T15:30+02:00"));
    }
    return position_at(clock().unix_s(time->begin, lon_lat_deg.x), lon_lat_deg);
}

Sun SunRequest::position_at(double unix_s, Vec2 lon_lat_deg) const {
    return Sun::at_time(unix_s).with_leaves(leaves_at(lon_lat_deg).is_in_leaf(unix_s) ? 1 : 0);
}

std::vector<double> SunRequest::sweep(Vec2 lon_lat_deg, int count) const {
    double first_s = 0;
    double last_s = 0;
    if (time->end) {
        if (!time->begin.clock_s || !time->end->clock_s) {
            throw Error(
                "`TIME` must begin and end with a time of day and an offset, or be one date");
        }
        first_s = clock().unix_s(time->begin, lon_lat_deg.x);
        last_s = clock().unix_s(*time->end, lon_lat_deg.x);
        if (last_s < first_s) {
            throw bad_value("TIME", time->text, "a period that ends after it begins");
        }
    } else {
        const auto is_up = [axes = axes_at(lon_lat_deg.x, lon_lat_deg.y)](double unix_s) {
            return SkyAngles::of(Sun::at_time(unix_s).seen_from(axes)).altitude_deg > 1;
        };
        const double noon_s =
            std::round(
                Clock().first_at(time->begin.midnight_s + seconds_per_day / 2, lon_lat_deg.x) /
                60) *
            60;
        // Beside the date line, the clock's date may not be the sundial's.
        const double shift_s =
            std::round((clock().local_s(noon_s, lon_lat_deg.x) - time->begin.midnight_s) /
                           seconds_per_day -
                       0.5) *
            seconds_per_day;
        first_s = last_s = noon_s - shift_s;
        if (!is_up(first_s)) {
            throw Error("the sun does not rise there on ", time->text,
                        "; give `TIME` as BEGIN/END");
        }
        for (int minute = 0; minute < 12 * 60; ++minute) {
            first_s -= is_up(first_s - 60) ? 60 : 0;
            last_s += is_up(last_s + 60) ? 60 : 0;
        }
    }
    std::vector<double> instants_s(count);
    for (int i = 0; i < count; ++i) {
        instants_s[i] = std::lerp(first_s, last_s, double(i) / std::max(1, count - 1));
    }
    return instants_s;
}

std::string SunRequest::reading_at(double unix_s, double lon_deg) const {
    const std::optional<double> offset_s = zone ? std::nullopt : time->begin.offset_s;
    const double local_s =
        std::round((offset_s ? unix_s + *offset_s : clock().local_s(unix_s, lon_deg)) / 60) * 60;
    return concat(date_text(local_s), "  ", clock_text(local_s), ' ',
                  offset_s             ? "UTC" + (*offset_s != 0 ? offset_text(*offset_s) : "")
                  : clock().is_solar() ? "solar time"
                                       : clock().name());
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
