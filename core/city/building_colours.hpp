// The colours of buildings, by height or by the values of a field.
#pragma once

#include <map>
#include <string>

#include "core/base/colour.hpp"

namespace cesium_terrain {

/// The usual colours, from low to tall.
Ramp usual_building_colours();

/// The scale is the same for every town, from a shed to a tower.
Colour colour_by_height(double height_m, const Ramp& ramp);

/// A colour for each value, which is a colour, a number along the ramp, or else a category.
std::map<std::string, Colour> colours_for(const std::vector<std::string>& values,
                                          const std::optional<Ramp>& given_ramp);

}  // namespace cesium_terrain
