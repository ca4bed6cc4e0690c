#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/colour.hpp"
#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

/// BUILDING_COLORS, or the usual ones, from low to tall.
Ramp building_ramp(const Options& options);

/// A colour for each value of COLOR_FIELD. A value is a colour, a number along the ramp, or else a
/// category.
std::map<std::string, Colour> colours_for(const std::vector<std::string>& values,
                                          const Options& options);

}  // namespace cesium_terrain
