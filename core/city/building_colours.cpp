#include "core/city/building_colours.hpp"

#include <array>

#include "core/base/text.hpp"
#include "core/geo/geometry.hpp"

namespace cesium_terrain {

Paint BuildingColours::paint_for(const Building& building, double height_m,
                                 bool is_height_guessed) const {
    if (building.colour || building.is_proposed) {
        return {building.colour.value_or(rgb(proposal_rgb))};
    }
    if (is_height_guessed && marks_guessed_heights) {
        return {rgb(guessed_height_rgb)};
    }
    if (by_height) {
        return {by_height->at(float(std::log(height_m / 4) / std::log(100.0 / 4)))};
    }
    Paint paint{rgb(0xFAF7EF), rgb(0xDCD6CC)};
    if (const Appearance* tags = building.appearance.get()) {
        // No building is as pure as the "red" or "black" that it is tagged with.
        constexpr float weathering = 0.25F;
        paint.walls = glm::mix(tags->wall_colour.value_or(paint.walls), paint.walls, weathering);
        paint.roof = glm::mix(tags->roof_colour.value_or(paint.roof), paint.roof, weathering);
    }
    return paint;
}

Colour category_colour(std::size_t index) {
    constexpr std::array<std::uint32_t, 8> distinct = {0xE8A87C, 0x8DB8D8, 0xF2D479, 0xC39BD3,
                                                       0x86C9B0, 0xE58A8A, 0xB9A58C, 0xA9B0E0};
    return rgb(distinct[index % distinct.size()]);
}

std::map<std::string, Colour> colours_for(const std::vector<std::string>& values,
                                          const std::optional<Ramp>& given_ramp) {
    std::map<std::string, Colour> colours;
    for (const std::string& value : values) {
        colours.emplace(value, rgb(0xDDDDDD));
    }
    Box numbers;
    std::vector<Colour*> categories;
    for (auto& [value, colour] : colours) {
        if (const auto number = parse_number_with_any_decimal_mark(value)) {
            numbers.add(Vec3(*number));
        } else if (const auto own = parse_colour(value)) {
            colour = *own;
        } else if (!value.empty()) {
            categories.push_back(&colour);
        }
    }
    const Ramp ramp = given_ramp.value_or(
        Ramp({rgb(0xFBF3E4), rgb(0xF6DFC0), rgb(0xEBB48C), rgb(0xD9826A), rgb(0xA9565F)}));
    for (auto& [value, colour] : colours) {
        if (const auto number = parse_number_with_any_decimal_mark(value)) {
            colour = ramp.at(float((*number - numbers.low.x) / numbers.size().x));
        }
    }
    for (std::size_t i = 0; i < categories.size(); ++i) {
        *categories[i] =
            given_ramp ? ramp.at(float(i) / float(categories.size() - 1)) : category_colour(i);
    }
    return colours;
}

}  // namespace cesium_terrain
