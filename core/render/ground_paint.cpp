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

/// Each sample's share of water, or nothing if all are dry. `depths_m` is NaN where it is unknown.
Grid<float> find_water(const Scene& scene, const SampleWindow& window, const SourceWindow& ground,
                       Grid<float>& depths_m) {
    depths_m = {window.width, window.height, no_value};
    Grid<float> wet = under_sea(scene.sea, ground, depths_m);
    Grid<float> masked =
        scene.water ? coverage(scene.water->source_window(window), 0, window) : Grid<float>();
    for (std::size_t i = 0; i < std::min(wet.size(), masked.size()); ++i) {
        masked.data()[i] = std::max(masked.data()[i], wet.data()[i]);
    }
    return masked.size() > 0 ? std::move(masked) : std::move(wet);
}

void paint_water(const Sea& sea, const SampleWindow& window, const Grid<float>& wet,
                 const Grid<float>& depths_m, GroundPaint& paint) {
    static const Ramp by_depth(
        {rgb(0xA6D3D0), rgb(0x7DBAC6), rgb(0x62A2BC), rgb(0x528FB1), rgb(0x467FA5)});
    constexpr float water_gloss = 0.15F;
    const Colour surf = rgb(0xF2F3EA);
    for (int y = 0; y < window.height; ++y) {
        for (int x = 0; x < window.width; ++x) {
            const float share = wet.at(x, y);
            if (!(share > 0)) {
                continue;
            }
            const float depth_m = depths_m.at(x, y);
            const Colour water =
                by_depth.at(depth_m > -infinity ? std::sqrt(depth_m / sea.deepest_m)
                                                : sea.offshore_at(window.at(x, y)));
            for (int c = 0; c < 3; ++c) {
                float& own = paint.colour[c].at(x, y);
                own = glm::mix(glm::mix(own, water[c], share), surf[c], 1.6F * share * (1 - share));
            }
            paint.gloss.at(x, y) = glm::mix(paint.gloss.at(x, y), water_gloss, share);
        }
    }
}

}  // namespace

VECTORIZED GroundPaint paint_ground(const Scene& scene, const SampleWindow& window,
                                    const SourceWindow& ground, const Grid<float>& heights_m) {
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
    Grid<float> depths_m;
    if (const Grid<float> wet = find_water(scene, window, ground, depths_m); wet.size() > 0) {
        paint_water(scene.sea, window, wet, depths_m, paint);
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

float least_penumbra_m(const Scene& scene, double step, double step_m, const Vec3& to_sun) {
    const double blur_m = 1.5 * step_m * to_sun.z / std::max(1e-3, glm::length(Vec2(to_sun)));
    // Smooth slopes hide the terrain's triangles, and so must their shadows on each other.
    const double post_m = scene.terrain->post_spacing() / step * step_m;
    const bool hides_facets = scene.look.normals == Normals::smooth && std::isfinite(post_m);
    return float(std::max(blur_m, hides_facets ? 0.25 * (post_m - step_m) : 0));
}

void paint_contours(const Scene& scene, const Grid<float>& heights_m, GroundPaint& paint) {
    const auto interval_m = float(*scene.look.contour_interval_m);
    for (int y = 1; y + 1 < heights_m.height(); ++y) {
        for (int x = 1; x + 1 < heights_m.width(); ++x) {
            const glm::vec2 rise_m(heights_m.at(x + 1, y) - heights_m.at(x - 1, y),
                                   heights_m.at(x, y + 1) - heights_m.at(x, y - 1));
            const float apart_px = 2 * interval_m / glm::length(rise_m);
            const float place = heights_m.at(x, y) / interval_m;
            const float nearest = std::round(place);
            if (!(apart_px < 1e5F) ||
                !(nearest * interval_m > scene.sea.level_m.value_or(-infinity))) {
                continue;
            }
            const bool is_index = std::fmod(nearest, 5.0F) == 0;
            const float covered = (is_index ? 1.3F : 0.9F) - std::abs(place - nearest) * apart_px;
            // Contours that would run together fade away.
            const float strength =
                std::clamp((is_index ? 5.0F : 1.0F) * apart_px / 2 - 1, 0.0F, 0.75F);
            for (int c = 0; c < 3; ++c) {
                float& colour = paint.colour[c].at(x, y);
                colour =
                    glm::mix(colour, contour_colour[c], std::clamp(covered, 0.0F, 1.0F) * strength);
            }
        }
    }
}

void survey_water(const SampleWindow& window, Scene& scene) {
    // SRTM's sea is level, but has a few pits along its shores.
    constexpr float least_floor_m = 0.5F;
    const SourceWindow ground = scene.terrain->source_window(window);
    Grid<float> depths_m(window.width, window.height);
    if (scene.sea.level_m) {
        resample_band(ground, 1, depths_m.view());
    }
    const auto deeper_than = [&](float least_m) {
        return std::ranges::count_if(depths_m, [=](float depth_m) { return depth_m > least_m; });
    };
    if (2 * deeper_than(least_floor_m) > deeper_than(-least_floor_m)) {
        scene.sea.deepest_m = Interval().add(depths_m.data(), depths_m.size()).high;
    }
    if (Grid<float> wet = find_water(scene, window, ground, depths_m); wet.size() > 0) {
        // The end of the terrain is no shore.
        auto heights_m = Grid<float>::unfilled(window.width, window.height);
        resample_heights(ground, heights_m.view());
        std::ranges::transform(wet, heights_m, wet.begin(), [](float share, float height_m) {
            return std::isnan(height_m) ? 1 : share;
        });
        scene.sea.offshore_window = window;
        scene.sea.offshore = offshore_shares(wet);
    }
}

}  // namespace cesium_terrain
