#include "core/base/time_text.hpp"

#include <chrono>
#include <cmath>
#include <iomanip>
#include <regex>

#include "core/base/error.hpp"

namespace cesium_terrain {

WrittenTime parse_time(std::string_view text) {
    static const std::regex iso(R"((\d{4})-?(\d\d)-?(\d\d))"
                                R"((?:[T ](\d\d)(?::?(\d\d)(?::?(\d\d(?:[.,]\d{1,9})?))?)?)"
                                R"( ?(Z|UTC|([-+])(\d\d)(?::?(\d\d))?)?)?)",
                                std::regex::icase);
    enum Part { year = 1, month, day, hour, minute, second, zone, sign, zone_hour, zone_minute };

    const std::string written(trim(text));
    std::smatch parts;
    if (!std::regex_match(written, parts, iso)) {
        throw Error(
            '"', written,
            "\" is not a time such as 2027-06-21T15:30+02:00, or a date such as 2027-06-21");
    }
    const auto number = [&parts](Part part) {
        return parse_number_with_any_decimal_mark(parts[part].str()).value_or(0);
    };
    const auto date = std::chrono::year(int(number(year))) / int(number(month)) / int(number(day));
    const double clock_s = number(hour) * 3600 + number(minute) * 60 + number(second);
    if (!date.ok() || clock_s > seconds_per_day || number(minute) > 59 || number(second) >= 61 ||
        number(zone_hour) > 14 || number(zone_minute) > 59) {
        throw Error("there is no such time as \"", written, '"');
    }
    if (number(year) < 1800 || number(year) > 2300) {
        throw Error('"', written, "\" is outside the years 1800 to 2300");
    }
    const double offset_s = number(zone_hour) * 3600 + number(zone_minute) * 60;
    return {double(std::chrono::sys_days(date).time_since_epoch().count()) * seconds_per_day,
            parts[hour].matched ? std::optional(clock_s) : std::nullopt,
            parts[zone].matched ? std::optional(parts[sign] == "-" ? -offset_s : offset_s)
                                : std::nullopt};
}

std::string date_text(double local_s) {
    const std::chrono::year_month_day date(
        std::chrono::sys_days(std::chrono::days(int(std::floor(local_s / seconds_per_day)))));
    return concat(int(date.year()), std::setfill('0'), '-', std::setw(2), unsigned(date.month()),
                  '-', std::setw(2), unsigned(date.day()));
}

std::string clock_text(double local_s) {
    const long minutes =
        std::lround((local_s - std::floor(local_s / seconds_per_day) * seconds_per_day) / 60);
    return concat(std::setfill('0'), std::setw(2), minutes / 60, ':', std::setw(2), minutes % 60);
}

std::string offset_text(double offset_s) {
    return (offset_s < 0 ? '-' : '+') + clock_text(std::abs(offset_s));
}

}  // namespace cesium_terrain
