#pragma once

#include <optional>
#include <string_view>

#include "core/buildings/building.hpp"

namespace cesium_terrain {

/// Reads CityJSON 1.x or 2.0, as one document or as a sequence of features. Each object gives its
/// best level of detail, or the best that is not above `lod`.
CityModel parse_cityjson(std::string_view text, std::optional<double> lod);

/// Whether `candidate` is a better level of detail than `best`, given the most that is wanted.
/// Where an object has nothing coarse enough, its coarsest is the best.
bool is_better_lod(double candidate, std::optional<double> best, std::optional<double> wanted);

}  // namespace cesium_terrain
