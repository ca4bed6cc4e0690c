// Units of length by name, from PROJ's list.
#pragma once

#include <optional>
#include <string_view>

namespace cesium_terrain {

/// What may stand between the words of a unit's name.
inline constexpr const char* unit_separators = " _-.,;:()[]";

/// The metres in the unit that the whole of `name` names, as "m", "Feet", "US survey foot" and
/// Esri's "clarke-foot" do. Letter case, plurals and separators do not matter.
std::optional<double> metres_per_unit(std::string_view name);

}  // namespace cesium_terrain
