// Joining, splitting and parsing text, whatever the host program's locale.
#pragma once

#include <cstdint>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace cesium_terrain {

/// The parts written one after another, whatever the host program's locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text.precision(10);
    (text << ... << parts);
    return text.str();
}

std::string_view trim(std::string_view text);

/// Lower case for ASCII letters; other bytes stay.
std::string lower_case(std::string_view text);

/// The trimmed, non-empty pieces between any of the `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// The finite number that is the whole of `text`, spaces aside.
std::optional<double> parse_number(std::string_view text);

/// As parse_number, but "12,5" is 12.5 too.
std::optional<double> parse_number_with_any_decimal_mark(std::string_view text);

/// The integer that is the whole of `text`, spaces aside.
std::optional<std::int64_t> parse_integer(std::string_view text);

}  // namespace cesium_terrain
