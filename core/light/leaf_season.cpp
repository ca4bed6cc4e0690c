#include "core/light/leaf_season.hpp"

#include <cmath>
#include <iomanip>
#include <regex>

#include "core/base/text.hpp"
#include "core/base/time_text.hpp"

namespace cesium_terrain {

std::optional<LeafSeason> LeafSeason::parse(std::string_view text) {
    using std::chrono::January;
    static const std::string day = R"((0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01]))";
    static const std::regex days(day + " ?/ ?" + day);
    const std::string word = lower_case(trim(text));
    if (std::smatch parts; std::regex_match(word, parts, days)) {
        const auto day_at = [&](int first) {
            return std::chrono::month(std::stoi(parts[first])) / std::stoi(parts[first + 1]);
        };
        return LeafSeason(day_at(1), day_at(3));
    }
    return word == "always"  ? std::optional(LeafSeason())
           : word == "never" ? std::optional(LeafSeason(January / 0, January / 0))
                             : std::nullopt;
}

LeafSeason LeafSeason::usual_at(double lat_deg) {
    using std::chrono::April, std::chrono::October;
    constexpr double tropic_deg = 23.44;
    return std::abs(lat_deg) < tropic_deg ? LeafSeason()
           : lat_deg > 0                  ? LeafSeason(April / 15, October / 31)
                                          : LeafSeason(October / 15, April / 30);
}

bool LeafSeason::is_in_leaf(double unix_s) const {
    const std::chrono::year_month_day date(
        std::chrono::sys_days(std::chrono::days(int(std::floor(unix_s / seconds_per_day)))));
    const std::chrono::month_day day = date.month() / date.day();
    return first_ <= last_ ? day >= first_ && day <= last_ : day >= first_ || day <= last_;
}

std::string LeafSeason::text() const {
    const auto text_of = [](std::chrono::month_day day) {
        return concat(std::setfill('0'), std::setw(2), unsigned(day.month()), '-', std::setw(2),
                      unsigned(day.day()));
    };
    return is_ever_in_leaf() ? text_of(first_) + '/' + text_of(last_) : "never";
}

}  // namespace cesium_terrain
