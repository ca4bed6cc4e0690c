#include "core/light/clock.hpp"

#include <date/tz.h>

#include <regex>

#include "core/base/error.hpp"
#include "core/light/sun.hpp"

namespace cesium_terrain {
namespace {

/// How far a sundial is ahead of UTC.
double solar_offset_s(double unix_s, double lon_deg) {
    const double mean_s = lon_deg / 360 * seconds_per_day;
    const double overhead_lon_deg =
        90 - SkyAngles::of(Sun::at_time(unix_s).direction()).azimuth_deg;
    const double time_of_day_s = (0.5 + (lon_deg - overhead_lon_deg) / 360) * seconds_per_day;
    return mean_s + std::remainder(time_of_day_s - unix_s - mean_s, seconds_per_day);
}

const date::time_zone& zone_named(std::string_view name) {
    std::string wanted = lower_case(name);
    std::ranges::replace(wanted, ' ', '_');
    const std::string place = wanted.substr(wanted.find('/') + 1);
    std::string hint;
    for (const date::time_zone& zone : date::get_tzdb().zones) {
        const std::string own = lower_case(zone.name());
        if (own == wanted) {
            return zone;
        }
        if (hint.empty() && own.ends_with(concat('/', place))) {
            hint = concat("; did you mean ", zone.name(), '?');
        }
    }
    throw Error("`ZONE` is \"", name,
                "\", but there is no such time zone. Give an IANA name such as "
                "Europe/Madrid, an offset such as +02:00, or solar",
                hint);
}

}  // namespace

Clock Clock::named(std::string_view name) {
    static const std::regex offset(R"((?:UTC|GMT)? ?([-+])(0?\d|1[0-4])(?::?([0-5]\d))?)",
                                   std::regex::icase);
    const std::string text(trim(name));
    Clock clock;
    if (std::smatch parts; std::regex_match(text, parts, offset)) {
        clock.fixed_offset_s_ =
            (parts[1] == "-" ? -60 : 60) * (60 * parse_number(parts[2].str()).value_or(0) +
                                            parse_number(parts[3].str()).value_or(0));
        clock.name_ = "UTC" + offset_text(clock.fixed_offset_s_);
    } else if (lower_case(text) != "solar") {
        clock.zone_ = &zone_named(text);
        clock.name_ = clock.zone_->name();
        clock.rule_ = YearlyRule::of(clock.name_);
    }
    return clock;
}

OffsetPeriod Clock::period_at(double unix_s) const {
    const date::sys_info info =
        zone_->get_info(date::sys_seconds(std::chrono::seconds(std::int64_t(unix_s))));
    const OffsetPeriod listed{double(info.begin.time_since_epoch().count()),
                              double(info.end.time_since_epoch().count()),
                              double(info.offset.count())};
    constexpr double never_s = 1e11;
    if (!rule_ || listed.end_s < never_s) {
        return listed;
    }
    OffsetPeriod period = rule_->period_at(unix_s);
    period.begin_s = std::max(period.begin_s, listed.begin_s);
    return period;
}

double Clock::local_s(double unix_s, double lon_deg) const {
    if (zone_ != nullptr) {
        return unix_s + period_at(unix_s).offset_s;
    }
    return unix_s + (is_solar() ? solar_offset_s(unix_s, lon_deg) : fixed_offset_s_);
}

double Clock::first_at(double local_s, double lon_deg) const {
    if (zone_ != nullptr) {
        const OffsetPeriod before = period_at(local_s - seconds_per_day);
        return local_s - before.offset_s < before.end_s
                   ? local_s - before.offset_s
                   : std::max(before.end_s, local_s - period_at(before.end_s).offset_s);
    }
    return local_s - (is_solar()
                          ? solar_offset_s(local_s - lon_deg / 360 * seconds_per_day, lon_deg)
                          : fixed_offset_s_);
}

double Clock::unix_s(const WrittenTime& time, double lon_deg) const {
    const double local_s = time.local_s();
    if (time.offset_s) {
        return local_s - *time.offset_s;
    }
    if (zone_ != nullptr) {
        const OffsetPeriod before = period_at(local_s - seconds_per_day);
        const std::string text = date_text(local_s) + 'T' + clock_text(local_s);
        const double change_s = before.end_s;
        const double before_s = before.offset_s;
        const double after_s = period_at(local_s + seconds_per_day).offset_s;
        const bool is_before = local_s - before_s < change_s;
        const bool is_after = local_s - after_s >= change_s;
        if (!is_before && !is_after) {
            throw Error(text, " is skipped in ", name_, ": the clocks go from ",
                        clock_text(change_s + before_s), " to ", clock_text(change_s + after_s));
        }
        if (is_before && is_after) {
            throw Error(text, " is repeated in ", name_, ", as the clocks go back; write ", text,
                        offset_text(before_s), " for the first or ", text, offset_text(after_s),
                        " for the second");
        }
    }
    return first_at(local_s, lon_deg);
}

}  // namespace cesium_terrain
