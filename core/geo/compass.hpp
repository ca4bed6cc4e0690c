// The sixteen points of the compass.
#pragma once

#include <algorithm>

#include "core/base/text.hpp"

namespace cesium_terrain {

/// Degrees clockwise from north, for a point in lower case such as "nne".
inline std::optional<double> compass_point_deg(std::string_view letters) {
    const auto points = split("n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw", " ");
    const auto found = std::ranges::find(points, letters);
    return found != points.end() ? std::optional(22.5 * double(found - points.begin()))
                                 : std::nullopt;
}

}  // namespace cesium_terrain
