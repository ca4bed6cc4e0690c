// Clips a convex polygon against a plane (Sutherland and Hodgman, 1974).
#pragma once

#include <vector>

#include "core/geo/geometry.hpp"

namespace cesium_terrain {

/// The part of `polygon` where `distance(corner)`, a linear function, is not negative.
template <class Distance>
std::vector<Vec3> clip(const std::vector<Vec3>& polygon, Distance&& distance) {
    std::vector<Vec3> kept;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Vec3& from = polygon[i];
        const Vec3& to = polygon[(i + 1) % polygon.size()];
        const bool keeps_from = distance(from) >= 0;
        if (keeps_from) {
            kept.push_back(from);
        }
        if (keeps_from != (distance(to) >= 0)) {
            // Measuring from the inside makes two triangles cut their shared edge at one point.
            const Vec3& in = keeps_from ? from : to;
            const Vec3& out = keeps_from ? to : from;
            kept.push_back(in + (out - in) * (distance(in) / (distance(in) - distance(out))));
        }
    }
    return kept;
}

}  // namespace cesium_terrain
