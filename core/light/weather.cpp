#include "core/light/weather.hpp"

#include <chrono>

#include "core/base/error.hpp"
#include "core/base/time_text.hpp"
#include "core/geo/tiling.hpp"

namespace cesium_terrain {
namespace {

constexpr int hours_per_day = 24;

int hour_index(int month, int day, int hour) {
    return ((month - 1) * 31 + day - 1) * hours_per_day + hour;
}

/// Unlike split(), it keeps the empty ones.
std::vector<std::string_view> comma_fields(std::string_view line) {
    std::vector<std::string_view> fields;
    for (std::size_t begin = 0; begin <= line.size(); begin += fields.back().size() + 1) {
        fields.push_back(line.substr(begin, line.find(',', begin) - begin));
    }
    return fields;
}

/// NaN unless the field is there, and is a number in that range.
double number_in(const std::vector<std::string_view>& fields, std::size_t index, double low,
                 double high) {
    const double value =
        index < fields.size() ? parse_number(fields[index]).value_or(no_value) : no_value;
    return value >= low && value <= high ? value : no_value;
}

}  // namespace

Irradiance clear_sky(double unix_s, double sun_altitude_deg, double ground_m, double turbidity) {
    if (sun_altitude_deg <= 0) {
        return {};
    }
    const double year_angle = 2 * std::numbers::pi * (unix_s / seconds_per_day + 1) / 365.2422;
    const double outside_air = 1367 * (1 + 0.03344 * std::cos(year_angle - 0.048869));
    const double sine = std::sin(sun_altitude_deg * radians_per_degree);
    const double mass = std::exp(-ground_m / 8434.5) /
                        (sine + 0.50572 * std::pow(sun_altitude_deg + 6.07995, -1.6364));
    const double per_rayleigh_thickness =
        mass <= 20 ? 6.6296 + (1.7513 + (-0.1202 + (0.0065 - 0.00013 * mass) * mass) * mass) * mass
                   : 10.4 + 0.718 * mass;

    const auto quadratic = [turbidity](double a, double b, double c) {
        return a + (b + c * turbidity) * turbidity;
    };
    const double at_zenith = quadratic(-0.015843, 0.030543, 0.0003797);
    const double by_altitude =
        std::max(quadratic(0.26463, -0.061581, 0.0031408), 0.0022 / at_zenith) +
        quadratic(2.04020, 0.018945, -0.011161) * sine +
        quadratic(-1.3025, 0.039231, 0.0085079) * sine * sine;
    return {outside_air * std::exp(-0.8662 * turbidity * mass / per_rayleigh_thickness),
            outside_air * at_zenith * by_altitude};
}

Weather::Weather(std::string_view epw) : hours_(hour_index(13, 1, 0)) {
    const std::vector<std::string_view> lines = split(epw, "\r\n");
    const auto place = comma_fields(lines.empty() ? "" : lines.front());
    // A place's name may hold commas, so the numbers are counted from the last one.
    const auto filled_end = std::find_if(place.rbegin(), place.rend(),
                                         [](std::string_view f) { return !trim(f).empty(); });
    const auto count = std::size_t(place.rend() - filled_end);
    lon_lat_deg_ = {number_in(place, count - 3, -180, 180), number_in(place, count - 4, -90, 90)};
    offset_s_ = number_in(place, count - 2, -12, 14) * 3600;
    if (lower_case(place.front()).find("location") == std::string::npos ||
        std::isnan(lon_lat_deg_.x + lon_lat_deg_.y + offset_s_)) {
        throw Error(
            "is no EPW file: its first line must be LOCATION, and end in a latitude, a longitude, "
            "a time zone and a height, with commas between");
    }
    for (const std::string_view line : lines) {
        add_row(comma_fields(line));
    }
}

/// The header's lines are passed over, as are rows with 9999 for a missing value.
void Weather::add_row(const std::vector<std::string_view>& fields) {
    const double month = number_in(fields, 1, 1, 12);
    const double day = number_in(fields, 2, 1, 31);
    const double hour_ending = number_in(fields, 3, 1, hours_per_day);
    const double direct = number_in(fields, 14, -20, 2000);
    const double diffuse = number_in(fields, 15, -20, 2000);
    if (!std::isnan(number_in(fields, 0, 0, 9999) + month + day + hour_ending + direct + diffuse)) {
        Hour& hour = hours_[hour_index(int(month), int(day), int(hour_ending) - 1)];
        hour.sum.direct_normal += std::max(direct, 0.0);
        hour.sum.diffuse_horizontal += std::max(diffuse, 0.0);
        ++hour.count;
    }
}

Irradiance Weather::at(double unix_s) const {
    const double days = (unix_s + offset_s_) / seconds_per_day;
    const std::chrono::year_month_day date(
        std::chrono::sys_days(std::chrono::days(int(std::floor(days)))));
    const int month = int(unsigned(date.month()));
    const int day = int(unsigned(date.day()));
    const int hour = std::min(int((days - std::floor(days)) * hours_per_day), hours_per_day - 1);
    // A typical year has no leap day.
    const bool borrows = month == 2 && day == 29 && hours_[hour_index(2, 29, hour)].count == 0;
    const auto& [sum, count] = hours_[hour_index(month, borrows ? 28 : day, hour)];
    if (count == 0) {
        throw Error("has a gap: no direct or diffuse radiation for month ", month, ", day ", day,
                    ", hour ", hour + 1);
    }
    return {sum.direct_normal / count, sum.diffuse_horizontal / count};
}

}  // namespace cesium_terrain
