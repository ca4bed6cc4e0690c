#include "core/base/colour.hpp"

#include <charconv>
#include <iomanip>
#include <map>

#include "core/base/text.hpp"

namespace cesium_terrain {

Colour rgb(std::uint32_t code) {
    const auto channel = [code](int shift) { return from_display(float(code >> shift & 0xFF)); };
    return {channel(16), channel(8), channel(0)};
}

std::optional<Colour> parse_colour(std::string_view text) {
    static const std::map<std::string, std::uint32_t> names = {
        {"beige", 0xF5F5DC},     {"black", 0x000000},       {"blue", 0x0000FF},
        {"brown", 0xA52A2A},     {"cyan", 0x00FFFF},        {"gray", 0x808080},
        {"green", 0x008000},     {"grey", 0x808080},        {"pink", 0xFFC0CB},
        {"magenta", 0xFF00FF},   {"maroon", 0x800000},      {"orange", 0xFFA500},
        {"red", 0xFF0000},       {"purple", 0x800080},      {"silver", 0xC0C0C0},
        {"white", 0xFFFFFF},     {"tan", 0xD2B48C},         {"yellow", 0xFFFF00},
        {"darkgray", 0xA9A9A9},  {"darkgrey", 0xA9A9A9},    {"lightgray", 0xD3D3D3},
        {"lightgrey", 0xD3D3D3}, {"dimgray", 0x696969},     {"dimgrey", 0x696969},
        {"darkred", 0x8B0000},   {"darkgreen", 0x006400},   {"lightgreen", 0x90EE90},
        {"lightblue", 0xADD8E6}, {"lightyellow", 0xFFFFE0}, {"gold", 0xFFD700},
        {"ivory", 0xFFFFF0},     {"khaki", 0xF0E68C},       {"navy", 0x000080},
        {"olive", 0x808000},     {"salmon", 0xFA8072},      {"sienna", 0xA0522D},
        {"teal", 0x008080},      {"wheat", 0xF5DEB3},       {"firebrick", 0xB22222},
        {"slategray", 0x708090}};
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

std::string Ramp::text() const {
    std::vector<std::string> codes(stops_.size());
    std::ranges::transform(stops_, codes.begin(), [](const Colour& stop) {
        const auto byte = [&](int channel) { return int(to_byte(to_display(stop[channel]))); };
        return concat('#', std::hex, std::setfill('0'), std::setw(6),
                      byte(0) << 16 | byte(1) << 8 | byte(2));
    });
    return join(codes, ",");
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
