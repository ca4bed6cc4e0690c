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

date::local_info rules_at(const date::time_zone& zone, double local_s) {
    const date::local_info rules =
        zone.get_info(date::local_seconds(std::chrono::seconds(std::int64_t(local_s))));
    // The system's tables spell out summer time until 2037, and the library reads no further.
    const auto year_of = [](date::sys_seconds time) {
        return int(date::year_month_day(date::floor<date::days>(time)).year());
    };
    if (year_of(rules.first.begin) >= 2037 && year_of(rules.first.end) > 3000) {
        throw Error("the summer time of ", zone.name(), " is not known for ", date_text(local_s),
                    "; give `ZONE` an offset such as +01:00");
    }
    return rules;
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
    }
    return clock;
}

double Clock::local_s(double unix_s, double lon_deg) const {
    if (zone_ != nullptr) {
        const date::sys_seconds instant{std::chrono::seconds(std::int64_t(unix_s))};
        return unix_s + double(zone_->get_info(instant).offset.count());
    }
    return unix_s + (is_solar() ? solar_offset_s(unix_s, lon_deg) : fixed_offset_s_);
}

double Clock::first_at(double local_s, double lon_deg) const {
    if (zone_ != nullptr) {
        const date::local_info rules = rules_at(*zone_, local_s);
        return rules.result == date::local_info::nonexistent
                   ? double(rules.first.end.time_since_epoch().count())
                   : local_s - double(rules.first.offset.count());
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
        const date::local_info rules = rules_at(*zone_, local_s);
        const std::string text = date_text(local_s) + 'T' + clock_text(local_s);
        const auto before_s = double(rules.first.offset.count());
        const auto after_s = double(rules.second.offset.count());
        if (rules.result == date::local_info::nonexistent) {
            const auto change_s = double(rules.first.end.time_since_epoch().count());
            throw Error(text, " is skipped in ", name_, ": the clocks go from ",
                        clock_text(change_s + before_s), " to ", clock_text(change_s + after_s));
        }
        if (rules.result == date::local_info::ambiguous) {
            throw Error(text, " is repeated in ", name_, ", as the clocks go back; write ", text,
                        offset_text(before_s), " for the first or ", text, offset_text(after_s),
                        " for the second");
        }
    }
    return first_at(local_s, lon_deg);
}

}  // namespace cesium_terrain
