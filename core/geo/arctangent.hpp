// An arctangent that the compiler can vectorize, which the standard library's is not.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace cesium_terrain {

/// std::atan2(y, x) in degrees, to the precision of a float, and 0 at the origin. The polynomial is
/// formula 4.4.49 of Abramowitz and Stegun's Handbook of Mathematical Functions.
inline float atan2_deg(float y, float x) {
    const float across = std::abs(x);
    const float up = std::abs(y);
    const float ratio = std::min(across, up) / std::max(std::max(across, up), 1e-37F);
    const float square = ratio * ratio;
    float series = 0.0028662257F;
    for (const float term : {-0.0161657367F, 0.0429096138F, -0.0752896400F, 0.1065626393F,
                             -0.1420889944F, 0.1999355085F, -0.3333314528F, 1.0F}) {
        series = series * square + term;
    }
    const float in_octant = ratio * series * (180 / std::numbers::pi_v<float>);
    const float in_quadrant = up > across ? 90 - in_octant : in_octant;
    return std::copysign(x < 0 ? 180 - in_quadrant : in_quadrant, y);
}

}  // namespace cesium_terrain
