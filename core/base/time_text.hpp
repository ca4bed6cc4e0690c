// Dates and times as users write them.
#pragma once

#include <optional>
#include <string_view>

namespace cesium_terrain {

inline constexpr double seconds_per_day = 86400;

/// A date, or an instant, as someone wrote it.
struct WrittenTime {
    double midnight_s = 0;          ///< When the date begins in UTC, in seconds since 1970.
    std::optional<double> clock_s;  ///< The time of day on the writer's clock, if one was given.
    double offset_s = 0;            ///< How far that clock is ahead of UTC.

    double unix_s() const { return midnight_s + clock_s.value_or(0) - offset_s; }
};

/// Reads ISO 8601: "2027-06-21" or "2027-06-21T15:30+02:00". A time of day without an offset could
/// be anyone's, and is refused.
WrittenTime parse_time(std::string_view text);

}  // namespace cesium_terrain
