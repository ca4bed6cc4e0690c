// Dates and times as users write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cesium_terrain {

inline constexpr double seconds_per_day = 86400;

/// A date, or an instant, as someone wrote it.
struct WrittenTime {
    double midnight_s = 0;           ///< When the date begins in UTC, in seconds since 1970.
    std::optional<double> clock_s;   ///< The time of day on the writer's clock, if one was given.
    std::optional<double> offset_s;  ///< How far that clock is ahead of UTC, if that was given.

    /// The reading of the writer's clock, in seconds since it showed 1970.
    double local_s() const { return midnight_s + clock_s.value_or(0); }
};

/// Reads ISO 8601: "2027-06-21", "2027-06-21T15:30" or "2027-06-21T15:30+02:00".
WrittenTime parse_time(std::string_view text);

/// The date of a clock's reading, as "2027-06-21".
std::string date_text(double local_s);

/// The time of day of a clock's reading, to the nearest minute, as "15:30".
std::string clock_text(double local_s);

/// How far a clock is ahead of UTC, as "+02:00".
std::string offset_text(double offset_s);

}  // namespace cesium_terrain
