// The rule that ends a time zone's file, such as CET-1CEST,M3.5.0,M10.5.0/3 (RFC 8536). It holds
// after the last change that the file spells out, which in slim files is decades ago. The date
// library does not read it.
#pragma once

#include <array>
#include <optional>
#include <string>

namespace cesium_terrain {

/// A stretch of time with one offset from UTC. Its ends are Unix times.
struct OffsetPeriod {
    double begin_s = 0;
    double end_s = 0;
    double offset_s = 0;
};

class YearlyRule {
public:
    /// Nothing if the zone has no summer time any more. Throws if its file cannot be read.
    static std::optional<YearlyRule> of(const std::string& zone);

    OffsetPeriod period_at(double unix_s) const;

private:
    struct Change {
        unsigned month = 1;
        unsigned week = 1;     ///< 5 is the last.
        unsigned weekday = 0;  ///< From Sunday.
        double clock_s = 0;    ///< By the clock before the change.
        double offset_s = 0;   ///< After it.
    };

    std::array<Change, 2> changes_;
};

}  // namespace cesium_terrain
