#include "core/render/ground_paint.hpp"

#include "core/base/vectorize.hpp"

namespace cesium_terrain {
namespace {

/// A band of bytes as a share from 0 to 1, or nothing if it is 0 throughout.
Grid<float> coverage(const SourceWindow& source_window, int band, const SampleWindow& window) {
    if (source_window.bands.empty() ||
        std::ranges::none_of(source_window.bands[band], [](float value) { return value > 0; })) {
        return {};
    }
    Grid<float> shares(window.width, window.height);
    resample_band(source_window, band, shares.view());
    for (float& share : shares) {
        share = share > 0 ? share / 255 : 0;
    }
    return shares;
}

/// Moves each of `values` its share of the way to `target(index)`.
template <class Target>
void blend(Grid<float>& values, const Grid<float>& shares, Target&& target) {
    for (std::size_t i = 0; i < shares.size(); ++i) {
        const float share = shares.data()[i];
        values.data()[i] += share > 0 ? (target(i) - values.data()[i]) * share : 0;
    }
}

}  // namespace

VECTORIZED GroundPaint paint_ground(const Scene& scene, const SampleWindow& window,
                                    GridView<const float> heights_m) {
    const Look& look = scene.look;
    GroundPaint paint{{}, {window.width, window.height, look.terrain_gloss}};
    paint.colour.fill(paint.gloss);
    const float per_metre = 1 / (look.tint_high_m - look.tint_low_m);
    for (int y = 0; y < window.height; ++y) {
        for (int x = 0; x < window.width; ++x) {
            const Colour tint = look.tint.at((heights_m.at(x, y) - look.tint_low_m) * per_metre);
            for (int c = 0; c < 3; ++c) {
                paint.colour[c].at(x, y) = tint[c];
            }
        }
    }
    if (scene.water) {
        const Colour water = rgb(0x6FA3C0);
        const Grid<float> wet = coverage(scene.water->source_window(window), 0, window);
        for (int c = 0; c < 3; ++c) {
            blend(paint.colour[c], wet, [&](std::size_t) { return water[c]; });
        }
        blend(paint.gloss, wet, [](std::size_t) { return glossy; });
    }
    if (scene.drape) {
        const SourceWindow image = scene.drape->source_window(window);
        const Grid<float> alpha = coverage(image, 3, window);
        Grid<float> channel(window.width, window.height);
        for (int c = 0; c < 3 && alpha.size() > 0; ++c) {
            resample_band(image, c, channel.view());
            blend(paint.colour[c], alpha,
                  [&](std::size_t i) { return from_display(channel.data()[i]); });
        }
    }
    return paint;
}

}  // namespace cesium_terrain
