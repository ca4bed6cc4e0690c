#include "core/render/sea.hpp"

#include <cassert>

#include "core/render/blur.hpp"
#include "core/terrain/source_window.hpp"

namespace cesium_terrain {
namespace {

/// A heightmap rounds to 0.2 m, so a sea that follows the geoid is level only to within this.
constexpr float level_within_m = 0.125F;

class FloodedGround final : public HeightField {
public:
    FloodedGround(std::unique_ptr<const HeightField> ground, const Sea& sea)
        : ground_(std::move(ground)),
          above_sea_(sea.ground_above),
          level_m_(sea.level_m.value_or(0)) {}

    LargeVector<double> precise_heights_at(LargeVector<Vec2> points,
                                           const Workers& workers) const override {
        const LargeVector<double> above_m =
            above_sea_ ? above_sea_->precise_heights_at(points, workers) : LargeVector<double>();
        LargeVector<double> heights_m = ground_->precise_heights_at(std::move(points), workers);
        for (std::size_t i = 0; i < heights_m.size(); ++i) {
            const double water_m = above_sea_ ? heights_m[i] - above_m[i] : level_m_;
            heights_m[i] = std::max(heights_m[i], water_m);  // In this order, NaN stays.
        }
        return heights_m;
    }

    SourceWindow source_window(const SampleWindow& window) const override {
        SourceWindow posts = ground_->source_window(window);
        if (posts.bands.empty()) {
            return posts;
        }
        Grid<float> depths_m = above_sea_
                                   ? std::move(above_sea_->source_window(window).bands.front())
                                   : posts.bands.front();
        assert(depths_m.size() == posts.bands.front().size());
        for (float* height_m = posts.bands.front().data(); float& depth_m : depths_m) {
            const float water_m = above_sea_ ? *height_m - depth_m : level_m_;
            depth_m = water_m - *height_m;
            *height_m = std::max(*height_m, water_m);
            ++height_m;
        }
        posts.bands.push_back(std::move(depths_m));
        return posts;
    }

    Box bounds() const override { return ground_->bounds(); }
    float highest_m() const override { return std::max(ground_->highest_m(), level_m_); }
    double post_spacing() const override { return ground_->post_spacing(); }
    std::optional<double> post_spacing_in(const SampleWindow& area) const override {
        return ground_->post_spacing_in(area);
    }
    void to_cells(std::span<Vec2> points) const override { ground_->to_cells(points); }

private:
    std::unique_ptr<const HeightField> ground_;
    std::shared_ptr<const HeightField> above_sea_;
    float level_m_;
};

/// Within three samples.
float highest_near(const Grid<float>& heights_m, glm::ivec2 place) {
    const glm::ivec2 first = glm::max(place - 3, 0);
    const glm::ivec2 end = glm::min(place + 4, glm::ivec2(heights_m.width(), heights_m.height()));
    Interval range;
    for (int y = first.y; y < end.y; ++y) {
        range.add(&heights_m.at(first.x, y), end.x - first.x);
    }
    return range.high;
}

/// A level sea tells only which posts are wet. Blurring that rounds the steps of its shore.
Grid<float> blurred_wetness(const Grid<float>& depths_m) {
    constexpr float at_shore = 0.6F;
    Grid<float> wetness = depths_m;
    for (float& own : wetness) {
        own = std::isnan(own) ? own : float(own >= -level_within_m) - at_shore;
    }
    return blurred(wetness);
}

/// The share of each sample in which a smooth field is positive.
Grid<float> positive_share(const Grid<float>& field) {
    auto shares = Grid<float>::unfilled(field.width(), field.height());
    for (int y = 0; y < field.height(); ++y) {
        for (int x = 0; x < field.width(); ++x) {
            const float own = field.at(x, y);
            const float along_x = field.at(x > 0 ? x - 1 : 1, y) - own;
            const float along_y = field.at(x, y > 0 ? y - 1 : 1) - own;
            const float rise = std::max(1e-6F, std::sqrt(along_x * along_x + along_y * along_y));
            shares.at(x, y) = std::min(1.0F, std::max(0.0F, 0.5F + own / (1.5F * rise)));
        }
    }
    return shares;
}

}  // namespace

float Sea::offshore_at(Vec2 place) const {
    if (offshore.size() == 0) {
        return 1;
    }
    const glm::vec2 sample = (place - offshore_window.origin) / offshore_window.step;
    const glm::vec2 within =
        glm::clamp(sample, glm::vec2(0), glm::vec2(offshore.width(), offshore.height()) - 1.001F);
    const glm::ivec2 first(within);
    const glm::vec2 share = within - glm::vec2(first);
    const auto along = [&](int y) {
        return glm::mix(offshore.at(first.x, y), offshore.at(first.x + 1, y), share.x);
    };
    const float beyond = glm::distance(sample, within) * 10 / float(offshore.width());
    return glm::mix(glm::mix(along(first.y), along(first.y + 1), share.y), 1.0F,
                    std::min(1.0F, beyond));
}

bool is_at_sea_level(float height_m) {
    return std::abs(height_m) <= level_within_m;
}

bool has_sea(const Grid<float>& heights_m, double spacing_m) {
    // The bed of the Dead Sea, which DEMs of the land may hold, is at -730 m.
    constexpr float deepest_land_m = -800;
    // A smaller plain at 0 m is more likely the floor of a model, or a raster of building heights.
    constexpr double least_area_m2 = 3e5;
    const auto count = [&](auto&& test) { return double(std::ranges::count_if(heights_m, test)); };
    const double all = count([](float height_m) { return !std::isnan(height_m); });
    // What is deeper than any trench is nodata that was not declared.
    if (count([](float h) { return h < deepest_land_m && h > -9000; }) > 0.01 * all) {
        // A survey of the sea floor alone is drawn dry, or nothing of its shape would show.
        return count([](float height_m) { return height_m > 0; }) > 0.01 * all;
    }
    std::vector<float> shore_m;
    std::vector<float> inland_m;
    double open = 0;
    for (int y = 1; y + 1 < heights_m.height(); ++y) {
        for (int x = 1; x + 1 < heights_m.width(); ++x) {
            const std::array around{heights_m.at(x - 1, y), heights_m.at(x + 1, y),
                                    heights_m.at(x, y - 1), heights_m.at(x, y + 1)};
            const auto level = std::ranges::count_if(around, is_at_sea_level);
            open += int(level == 4 && is_at_sea_level(heights_m.at(x, y)));
            if (level > 0 && heights_m.at(x, y) > level_within_m) {
                shore_m.push_back(heights_m.at(x, y));
                inland_m.push_back(highest_near(heights_m, {x, y}));
            }
        }
    }
    if (shore_m.empty() || open < 0.005 * all || open * spacing_m * spacing_m < least_area_m2 ||
        count([](float height_m) { return height_m < -10; }) > 0.02 * all) {
        return false;
    }
    // The fill around a tileset's data is at 0 m too, but it ends in a cliff or a steep ramp on
    // every side.
    std::ranges::sort(shore_m);
    std::ranges::sort(inland_m);
    const std::size_t low = shore_m.size() / 5;
    return shore_m[low] < 2 + 0.05 * spacing_m && inland_m[low] < 3 + 0.75 * spacing_m;
}

std::unique_ptr<const HeightField> flooded(std::unique_ptr<const HeightField> ground,
                                           const Sea& sea) {
    return std::make_unique<FloodedGround>(std::move(ground), sea);
}

Grid<float> under_sea(const Sea& sea, const SourceWindow& ground, Grid<float>& depths_m) {
    const auto is_wet = [](float depth_m) { return depth_m >= -level_within_m; };
    if (ground.bands.size() < 2 || std::ranges::none_of(ground.bands[1], is_wet)) {
        return {};
    }
    if (sea.deepest_m > 0) {
        resample_band(ground, 1, depths_m.view());
        return positive_share(depths_m);
    }
    auto wetness = Grid<float>::unfilled(depths_m.width(), depths_m.height());
    resample_band({{blurred_wetness(ground.bands[1])}, ground.nodes, ground.node_spacing}, 0,
                  wetness.view());
    return positive_share(wetness);
}

Grid<float> offshore_shares(const Grid<float>& wet) {
    const glm::ivec2 size(wet.width(), wet.height());
    Grid<float> distances = wet;
    std::ranges::for_each(distances, [](float& own) { own = own < 0.5F ? 0 : 1e6F; });
    // Two sweeps with knight's moves find distances to within a few per cent (Borgefors, 1986).
    constexpr std::array<std::array<int, 2>, 8> moves = {
        {{1, 0}, {0, 1}, {1, 1}, {-1, 1}, {2, 1}, {-2, 1}, {1, 2}, {-1, 2}}};
    for (const int way : {1, -1}) {
        for (int i = 0; i < size.x * size.y; ++i) {
            const int index = way > 0 ? i : size.x * size.y - 1 - i;
            float& own = distances.data()[index];
            for (const auto& [dx, dy] : moves) {
                const glm::ivec2 from(index % size.x - way * dx, index / size.x - way * dy);
                if (own > 0 && from.x >= 0 && from.y >= 0 && from.x < size.x && from.y < size.y) {
                    own = std::min(own,
                                   distances.at(from.x, from.y) + glm::length(glm::vec2(dx, dy)));
                }
            }
        }
    }
    constexpr float shelf_samples = 9;
    std::ranges::for_each(distances, [](float& own) { own = 1 - std::exp(-own / shelf_samples); });
    return blurred(blurred(distances));
}

}  // namespace cesium_terrain
