#include "core/city/height_text.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "core/base/text.hpp"

namespace cesium_terrain {
namespace {

struct Unit {
    std::string_view name;
    double metres;
};

constexpr double inch = metres_per_foot / 12;

/// Longer names come before those that they begin with.
constexpr std::array<Unit, 19> units = {{{"metres", 1},
                                         {"meters", 1},
                                         {"metre", 1},
                                         {"meter", 1},
                                         {"mm", 0.001},
                                         {"m", 1},
                                         {"м", 1},
                                         {"cm", 0.01},
                                         {"feet", metres_per_foot},
                                         {"foot", metres_per_foot},
                                         {"ft", metres_per_foot},
                                         {"inches", inch},
                                         {"in", inch},
                                         {"''", inch},
                                         {"\"", inch},
                                         {"″", inch},
                                         {"'", metres_per_foot},
                                         {"′", metres_per_foot},
                                         {"’", metres_per_foot}}};

/// In "1,250 ft" the comma groups thousands; nobody gives a thousandth of a foot.
bool groups_thousands(std::string_view digits, double unit_m) {
    const std::size_t comma = digits.find(',');
    return comma != std::string_view::npos && (digits.find('.') != std::string_view::npos ||
                                               (unit_m < 1 && digits.size() == comma + 4));
}

/// One or more numbers with units, added up. `unit_m` is the default, and becomes the last used.
std::optional<double> parse_sum(std::string_view text, double& unit_m, bool takes_units) {
    double sum = 0;
    for (bool first = true; first || !text.empty(); first = false) {
        std::string digits(text.substr(0, text.find_first_not_of("0123456789.,")));
        text = trim(text.substr(digits.size()));
        const auto* const unit =
            std::ranges::find_if(units, [&](const Unit& u) { return text.starts_with(u.name); });
        if (unit != units.end() && takes_units) {
            text = trim(text.substr(unit->name.size()));
            text.remove_prefix(text == "." ? 1 : 0);
            unit_m = unit->metres;
        } else if (!text.empty()) {
            return std::nullopt;
        } else if (!first) {
            unit_m = unit_m == metres_per_foot ? inch : unit_m / 100;  // 11'4 and 12m50
        }
        if (groups_thousands(digits, unit_m)) {
            std::erase(digits, ',');
        }
        const auto number = parse_number_with_any_decimal_mark(digits);
        if (!number) {
            return std::nullopt;
        }
        sum += *number * unit_m;
    }
    return sum;
}

/// East Asian keyboards type digits and letters in full width. Unicode has those in ASCII's order.
std::string with_plain_characters(std::string_view text) {
    std::string plain;
    while (!text.empty()) {
        const std::string_view three = text.substr(0, 3);
        const bool is_wide = three.size() == 3 && three >= "\uFF01" && three <= "\uFF5E";
        const std::size_t space_bytes = text.starts_with("\u00A0")               ? 2
                                        : three == "\u202F" || three == "\u3000" ? 3
                                                                                 : 0;
        plain += is_wide           ? char(' ' + (three[1] & 1) * 64 + (three[2] & 63))
                 : space_bytes > 0 ? ' '
                                   : text.front();
        text.remove_prefix(is_wide ? 3 : std::max<std::size_t>(space_bytes, 1));
    }
    return plain;
}

std::optional<double> parse_largest(std::string_view text, double unit_m, bool takes_units) {
    if (const auto plain = parse_number(text)) {
        return *plain * unit_m;
    }
    const std::string lowered = lower_case(trim(with_plain_characters(text)));
    if (lowered.starts_with('-')) {
        return std::nullopt;
    }
    // From the end, since a unit there is for the whole list: "30-40 ft".
    const std::vector<std::string_view> items = split(lowered, ";-~");
    std::optional<double> largest;
    for (auto item = items.rbegin(); item != items.rend(); ++item) {
        const auto value = parse_sum(*item, unit_m, takes_units);
        if (!value) {
            return std::nullopt;
        }
        largest = std::max(largest, value);
    }
    return largest;
}

}  // namespace

std::optional<double> parse_length_m(std::string_view text, double bare_unit_m) {
    return parse_largest(text, bare_unit_m, true);
}

std::optional<double> parse_levels(std::string_view text) {
    return parse_largest(text, 1, false);
}

}  // namespace cesium_terrain
