#include "core/base/colour.hpp"

#include <charconv>
#include <map>

#include "core/base/text.hpp"

namespace cesium_terrain {

Colour rgb(std::uint32_t code) {
    const auto channel = [code](int shift) { return from_display(float(code >> shift & 0xFF)); };
    return {channel(16), channel(8), channel(0)};
}

std::optional<Colour> parse_colour(std::string_view text) {
    static const std::map<std::string, std::uint32_t> names = {
        {"beige", 0xF5F5DC}, {"black", 0x000000},   {"blue", 0x0000FF},   {"brown", 0xA52A2A},
        {"cyan", 0x00FFFF},  {"gray", 0x808080},    {"green", 0x008000},  {"grey", 0x808080},
        {"pink", 0xFFC0CB},  {"magenta", 0xFF00FF}, {"maroon", 0x800000}, {"orange", 0xFFA500},
        {"red", 0xFF0000},   {"purple", 0x800080},  {"silver", 0xC0C0C0}, {"white", 0xFFFFFF},
        {"tan", 0xD2B48C},   {"yellow", 0xFFFF00}};
    std::string word = lower_case(trim(text));
    if (const auto named = names.find(word); named != names.end()) {
        return rgb(named->second);
    }
    if (word.size() == 4) {
        word = {word[0], word[1], word[1], word[2], word[2], word[3], word[3]};
    }
    std::uint32_t code = 0;
    const char* const end = word.data() + word.size();
    if (word.size() != 7 || word[0] != '#' || std::from_chars(&word[1], end, code, 16).ptr != end) {
        return std::nullopt;
    }
    return rgb(code);
}

std::optional<Ramp> parse_ramp(std::string_view text) {
    std::vector<Colour> stops;
    for (const std::string_view word : split(text, ", ")) {
        const auto colour = parse_colour(word);
        if (!colour) {
            return std::nullopt;
        }
        stops.push_back(*colour);
    }
    return stops.empty() ? std::nullopt : std::optional(Ramp(stops));
}

}  // namespace cesium_terrain
