// Heights and numbers of storeys as people write them in attributes.
#pragma once

#include <optional>
#include <string_view>

namespace cesium_terrain {

inline constexpr double metres_per_foot = 0.3048;

/// A length in metres from text such as `12`, `12,5 m`, `574'`, `11'4"` or `40 ft`. A bare number
/// is in `bare_unit_m`. Of a list or a range, such as `1;6` or `3-5`, the largest counts.
std::optional<double> parse_length_m(std::string_view text, double bare_unit_m = 1);

/// A number of storeys, likewise, but with no unit.
std::optional<double> parse_levels(std::string_view text);

}  // namespace cesium_terrain
