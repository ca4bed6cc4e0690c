// The part of the year in which deciduous trees are in leaf.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace cesium_terrain {

class LeafSeason {
public:
    /// All the year.
    LeafSeason() = default;

    /// From "04-15/10-31", which may run over New Year, "always" or "never".
    static std::optional<LeafSeason> parse(std::string_view text);

    /// The summer half of the year, or all of it in the tropics.
    static LeafSeason usual_at(double lat_deg);

    bool is_in_leaf(double unix_s) const;
    bool is_ever_in_leaf() const { return unsigned(first_.day()) > 0; }

    /// As parse() takes it.
    std::string text() const;

private:
    LeafSeason(std::chrono::month_day first, std::chrono::month_day last)
        : first_(first), last_(last) {}

    std::chrono::month_day first_ = std::chrono::January / 1;
    std::chrono::month_day last_ = std::chrono::December / 31;
};

}  // namespace cesium_terrain
