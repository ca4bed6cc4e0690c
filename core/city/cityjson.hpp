// The reader of CityJSON files.
#pragma once

#include <optional>
#include <string_view>

#include "core/city/city_model.hpp"

namespace cesium_terrain {

/// Reads CityJSON 1.x or 2.0, as one document or as a sequence of features. Each object gives its
/// best level of detail, or the best that is not above `lod`.
CityModel parse_cityjson(std::string_view text, std::optional<double> lod);

}  // namespace cesium_terrain
