#include "core/render/tints.hpp"

namespace cesium_terrain {
namespace {

/// A place with less relief than this keeps to the lowland's colours.
constexpr float least_range_m = 300;

Ramp tint_for(std::span<const float> sorted_m, float range_m) {
    static const Ramp land({rgb(0xC4C7AA), rgb(0xAFBD92), rgb(0x98AD7F), rgb(0xB0B387),
                            rgb(0xC8B890), rgb(0xB9A28A), rgb(0xB5ACA6)});
    const float relief_m = sorted_m.back() - sorted_m.front();
    const float used = std::clamp(0.5F + relief_m / 3000, 0.0F, 1.0F);
    const float by_rank = 0.5F * std::min(1.0F, relief_m / least_range_m);
    constexpr int count = 33;
    std::vector<Colour> stops(count);
    for (int i = 0; i < count; ++i) {
        // Colours go partly by the share of the ground that is lower, or else a lone peak would
        // take most of them.
        const float share = float(i) / (count - 1);
        const float height_m = sorted_m.front() + share * range_m;
        const auto rank = float(std::ranges::lower_bound(sorted_m, height_m) - sorted_m.begin());
        const Colour bare = land.at(used * glm::mix(share, rank / float(sorted_m.size()), by_rank));
        const float snow = glm::smoothstep(2400.0F, 3300.0F, height_m) *
                           glm::smoothstep(0.6F, 0.9F, share) *
                           glm::smoothstep(600.0F, 1200.0F, relief_m);
        stops[i] = glm::mix(bare, rgb(0xF6F6F6), snow);
    }
    return Ramp(std::move(stops));
}

}  // namespace

void fit_tint(std::vector<float> heights_m, bool has_own_colours, Look& look) {
    std::erase_if(heights_m, [](float height_m) { return std::isnan(height_m); });
    heights_m.resize(std::max<std::size_t>(1, heights_m.size()));
    std::ranges::sort(heights_m);
    look.tint_low_m = heights_m.front();
    look.tint_high_m = std::max(heights_m.back(), heights_m.front() + least_range_m);
    if (!has_own_colours) {
        look.tint = tint_for(heights_m, look.tint_high_m - look.tint_low_m);
    }
}

}  // namespace cesium_terrain
