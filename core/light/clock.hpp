// The clock that times are told by: that of a time zone, one with a fixed offset, or a sundial.
#pragma once

#include <string>
#include <string_view>

#include "core/base/time_text.hpp"
#include "core/light/yearly_rule.hpp"

namespace date {
class time_zone;
}

namespace cesium_terrain {

/// A reading of a clock, `local_s`, counts the seconds since it showed 1970. Only a sundial's
/// depends on the longitude.
class Clock {
public:
    /// True solar time, in which the sun is highest at 12:00.
    Clock() = default;

    /// From an IANA name in any letter case, "solar", or an offset such as "+02:00".
    static Clock named(std::string_view name);

    const std::string& name() const { return name_; }
    bool is_solar() const { return name_ == "solar"; }

    double local_s(double unix_s, double lon_deg) const;

    /// The instant of a written time. Throws if the clock skips that time, or shows it twice.
    double unix_s(const WrittenTime& time, double lon_deg) const;

    /// The first instant at which the clock shows `local_s`, or has passed it.
    double first_at(double local_s, double lon_deg) const;

private:
    OffsetPeriod period_at(double unix_s) const;

    std::string name_ = "solar";
    const date::time_zone* zone_ = nullptr;
    std::optional<YearlyRule> rule_;
    double fixed_offset_s_ = 0;
};

}  // namespace cesium_terrain
