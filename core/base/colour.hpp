// Colours as amounts of light, and ramps of them.
#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <glm/glm.hpp>

namespace cesium_terrain {

/// Red, green and blue in proportion to light, where 1 is white.
using Colour = glm::vec3;

// Displays are taken to have a gamma of 2: close to sRGB, and one vector instruction.
inline float from_display(float value_0_to_255) {
    return value_0_to_255 * value_0_to_255 * (1.0F / (255 * 255));
}
inline float to_display(float light) {
    return 255 * std::sqrt(std::min(1.0F, std::max(0.0F, light)));
}

/// To the nearest byte, from a value within 0 to 255.
inline std::uint8_t to_byte(float value) {
    return std::uint8_t(int(value + 0.5F));  // NOLINT(bugprone-incorrect-roundings)
}

/// From 0xRRGGBB.
Colour rgb(std::uint32_t code);

/// From "#rgb", "#rrggbb" or a basic name such as "red".
std::optional<Colour> parse_colour(std::string_view text);

/// Colours spread evenly from 0 to 1.
class Ramp {
public:
    /// Plain white.
    Ramp() : stops_(1, Colour(1)) {}
    explicit Ramp(std::vector<Colour> stops) : stops_(std::move(stops)) { assert(!stops_.empty()); }

    /// Beyond the ends, and for NaN, an end's colour.
    Colour at(float fraction) const {
        const int last = int(stops_.size()) - 1;
        const float place = (fraction > 0 ? std::min(fraction, 1.0F) : 0) * float(last);
        const int below = int(place);
        return glm::mix(stops_[below], stops_[std::min(below + 1, last)], place - float(below));
    }

    /// As parse_ramp() reads it.
    std::string text() const;

private:
    std::vector<Colour> stops_;
};

/// From one or more colours with commas between.
std::optional<Ramp> parse_ramp(std::string_view text);

}  // namespace cesium_terrain
