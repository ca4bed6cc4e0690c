#include "core/light/yearly_rule.hpp"

#include <chrono>
#include <filesystem>
#include <fstream>
#include <regex>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace cesium_terrain {
namespace {

/// The last line of the zone's file.
std::string footer_of(const std::string& zone) {
    const char* conda = std::getenv("CONDA_PREFIX");
    for (const char* prefix : {conda != nullptr ? conda : "/usr", "/usr"}) {
        std::ifstream file(std::filesystem::path(prefix) / "share/zoneinfo" / zone,
                           std::ios::binary);
        if (file) {
            std::string last;
            for (std::string line; std::getline(file, line);) {
                last = line;
            }
            return last;
        }
    }
    throw Error("the rules of ", zone,
                " are not in /usr/share/zoneinfo; give `ZONE` an offset such as +01:00");
}

/// From such as "2", "-3:30" or "24".
double seconds_in(const std::string& hours) {
    double sum_s = 0;
    for (double unit_s = 3600; const std::string_view part : split(hours, "+-:")) {
        sum_s += parse_number(part).value_or(0) * unit_s;
        unit_s /= 60;
    }
    return hours.starts_with('-') ? -sum_s : sum_s;
}

}  // namespace

std::optional<YearlyRule> YearlyRule::of(const std::string& zone) {
    static const std::regex form(
        R"((?:<[^>]*>|[A-Za-z]+)([-+\d:]+)(?:<[^>]*>|[A-Za-z]+)([-+\d:]+)?)"
        R"(,M(\d\d?)\.(\d)\.(\d)(?:/([-+\d:]+))?,M(\d\d?)\.(\d)\.(\d)(?:/([-+\d:]+))?)");
    const std::string footer = footer_of(zone);
    std::smatch parts;
    if (!std::regex_match(footer, parts, form)) {
        return std::nullopt;
    }
    // These offsets count westwards.
    const double standard_s = -seconds_in(parts[1]);
    const double summer_s = parts[2].matched ? -seconds_in(parts[2]) : standard_s + 3600;
    const auto change = [&parts](int first, double offset_s) {
        const auto number = [&](int i) { return unsigned(std::stoi(parts[first + i])); };
        return Change{number(0), number(1), number(2),
                      parts[first + 3].matched ? seconds_in(parts[first + 3]) : 7200, offset_s};
    };
    YearlyRule rule;
    rule.changes_ = {change(3, summer_s), change(7, standard_s)};
    return rule;
}

OffsetPeriod YearlyRule::period_at(double unix_s) const {
    namespace chrono = std::chrono;
    const chrono::sys_seconds instant{chrono::seconds(std::int64_t(unix_s))};
    const chrono::year year = chrono::year_month_day(chrono::floor<chrono::days>(instant)).year();
    OffsetPeriod period{-HUGE_VAL, HUGE_VAL};
    for (int i = 0; i < 6; ++i) {
        const Change& change = changes_[i % 2];
        const auto month = (year + chrono::years(i / 2 - 1)) / chrono::month(change.month);
        const chrono::weekday weekday(change.weekday);
        const chrono::sys_seconds day = change.week == 5
                                            ? chrono::sys_days(month / weekday[chrono::last])
                                            : chrono::sys_days(month / weekday[change.week]);
        const double at_s =
            double(day.time_since_epoch().count()) + change.clock_s - changes_[1 - i % 2].offset_s;
        if (at_s > unix_s) {
            period.end_s = std::min(period.end_s, at_s);
        } else if (at_s > period.begin_s) {
            period.begin_s = at_s;
            period.offset_s = change.offset_s;
        }
    }
    return period;
}

}  // namespace cesium_terrain
