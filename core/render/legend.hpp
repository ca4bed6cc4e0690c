// What the colours of a measured layer stand for. The ramps run evenly from dark to light, so they
// read the same with any kind of colour blindness, and in grey.
#pragma once

#include <string>

#include "core/base/colour.hpp"

namespace cesium_terrain {

inline constexpr std::uint32_t shadow_rgb = 0x283250;

struct Legend {
    std::string title;  ///< With its unit.
    double low = 0;
    double high = 1;
    Ramp ramp;

    Colour colour_of(double value) const { return ramp.at(float((value - low) / (high - low))); }
};

// These follow matplotlib's ramps of the same names, which are in the public domain.
Ramp viridis();
Ramp cividis();
Ramp inferno();

/// From white to dark purple, for a loss.
Ramp loss_ramp();

/// The least of 1, 2 and 5 times a power of ten that is at least `value`, which is positive.
double round_step(double value);

}  // namespace cesium_terrain
