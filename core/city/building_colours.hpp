// Chooses the colours of buildings.
#pragma once

#include <map>
#include <string>

#include "core/city/building.hpp"
#include "core/city/solids.hpp"

namespace cesium_terrain {

inline constexpr std::uint32_t proposal_rgb = 0xF08A3C;
inline constexpr std::uint32_t guessed_height_rgb = 0xA9B4E6;

struct BuildingColours {
    /// From low buildings to tall ones. Without it they are neutral, or as they are tagged.
    std::optional<Ramp> by_height;
    bool marks_guessed_heights = false;

    Paint paint_for(const Building& building, double height_m, bool is_height_guessed) const;
};

/// One of a few colours that are easy to tell apart.
Colour category_colour(std::size_t index);

/// A colour for each value of a field. Colours stand for themselves, numbers are spread over a
/// ramp, and other words each get a colour of their own.
std::map<std::string, Colour> colours_for(const std::vector<std::string>& values,
                                          const std::optional<Ramp>& given_ramp);

}  // namespace cesium_terrain
