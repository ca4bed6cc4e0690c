#include "core/formats/tile.hpp"

namespace cesium_terrain {

Bytes shortened_mask(Bytes mask) {
    const bool is_even = std::ranges::count(mask, mask.front()) == std::ssize(mask);
    mask.resize(is_even && mask.front() % 255 == 0 ? 1 : mask.size());
    return mask;
}

std::string describe_if_text(ByteSpan file) {
    const auto is_text = [](std::uint8_t c) {
        return (c >= ' ' && c <= '~') || c == '\n' || c == '\r';
    };
    const auto start = file.first(std::min<std::size_t>(file.size(), 60));
    if (start.empty() || !std::ranges::all_of(start, is_text)) {
        return "";
    }
    // A server may echo the request, whose query can hold a token.
    const auto end =
        std::ranges::find_if(start, [](auto c) { return c < ' ' || c == '?' || c == '='; });
    return "; it holds text that begins \"" + std::string(start.begin(), end) + '"';
}

}  // namespace cesium_terrain
