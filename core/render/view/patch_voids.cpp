#include "core/render/view/patch_voids.hpp"

#include "core/render/blur.hpp"

namespace cesium_terrain {
namespace {

constexpr int survey_side = 192;
constexpr int widest_span = 128;

bool is_gap(float height_m) {
    return std::isnan(height_m);
}

/// Grows the ground into its gaps.
Grid<float> grown(Grid<float> heights_m) {
    for (int round = 0; round < survey_side && std::ranges::any_of(heights_m, is_gap); ++round) {
        std::ranges::transform(
            heights_m, blurred(heights_m), heights_m.begin(),
            [](float own_m, float near_m) { return is_gap(own_m) ? near_m : own_m; });
    }
    return heights_m;
}

/// The mean of the nearest ground in eight directions, weighted by nearness. It depends only on the
/// place, so neighbouring patches agree. `rough_m` stands in for ground that is too far away.
float spanned_m(const Grid<float>& heights_m, glm::ivec2 place, float rough_m) {
    glm::vec2 sum(0);
    for (const int i : {0, 1, 2, 3, 5, 6, 7, 8}) {
        const glm::ivec2 way(i % 3 - 1, i / 3 - 1);
        int steps = 1;
        const auto reached_m = [&] {
            return heights_m.at(place.x + steps * way.x, place.y + steps * way.y);
        };
        while (steps < widest_span && is_gap(reached_m())) {
            ++steps;
        }
        sum += glm::vec2(is_gap(reached_m()) ? rough_m : reached_m(), 1) /
               (float(steps) * glm::length(glm::vec2(way)));
    }
    return sum.x / sum.y;
}

}  // namespace

void PatchVoids::survey() const {
    const Box box = terrain_.bounds();
    const Vec2 step = Vec2(box.size()) / (survey_side - 3.0);
    window_ = {Vec2(box.low) - step, step, survey_side, survey_side};
    Grid<float> ground_m(survey_side, survey_side);
    terrain_.heights_on(window_, ground_m.view());
    // The outside is what a flood from the first corner reaches, and the ground that it touches.
    Grid<std::uint8_t> is_outside(survey_side, survey_side);
    for (std::vector<glm::ivec2> front = {{0, 0}}; !front.empty();) {
        const glm::ivec2 place = front.back();
        front.pop_back();
        for (int i = 0; i < 9; ++i) {
            const glm::ivec2 next =
                glm::clamp(place + glm::ivec2(i % 3 - 1, i / 3 - 1), 0, survey_side - 1);
            if (std::exchange(is_outside.at(next.x, next.y), 1) == 0 &&
                is_gap(ground_m.at(next.x, next.y))) {
                front.push_back(next);
            }
        }
    }
    // Only the rim borders the outside, so this stand-in height reaches no void.
    std::ranges::transform(
        ground_m, is_outside, ground_m.begin(),
        [](float height_m, bool outside) { return outside && is_gap(height_m) ? 0 : height_m; });
    enclosed_m_ = grown(std::move(ground_m));
    std::ranges::transform(
        enclosed_m_, is_outside, enclosed_m_.begin(),
        [](float height_m, bool outside) { return outside ? no_value : height_m; });
}

void PatchVoids::close(const SampleWindow& window, Grid<float>& heights_m) const {
    if (std::ranges::none_of(heights_m, is_gap) || terrain_.bounds().empty()) {
        return;
    }
    std::call_once(surveyed_, [this] { survey(); });
    Grid<float> wider_m;
    for (int y = 0; y < window.height; ++y) {
        for (int x = 0; x < window.width; ++x) {
            const glm::ivec2 near = glm::clamp(
                (window.at(x, y) - window_.origin) / window_.step + 0.5, 0.0, survey_side - 1.0);
            if (const float rough_m = enclosed_m_.at(near.x, near.y);
                is_gap(heights_m.at(x, y)) && !is_gap(rough_m)) {
                if (wider_m.size() == 0) {
                    wider_m = Grid<float>::unfilled(window.width + 2 * widest_span,
                                                    window.height + 2 * widest_span);
                    terrain_.heights_on(
                        window.part(-widest_span, -widest_span, wider_m.width(), wider_m.height()),
                        wider_m.view());
                }
                heights_m.at(x, y) = spanned_m(wider_m, glm::ivec2(x, y) + widest_span, rough_m);
            }
        }
    }
}

}  // namespace cesium_terrain
