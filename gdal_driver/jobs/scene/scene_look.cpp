#include "gdal_driver/jobs/scene/scene_look.hpp"

#include "core/render/ground_paint.hpp"
#include "core/render/tints.hpp"

namespace cesium_terrain {
namespace {

bool has_masked_water(const Scene& scene, const SampleWindow& window) {
    const SourceWindow mask = scene.water ? scene.water->source_window(window) : SourceWindow();
    return !mask.bands.empty() &&
           std::ranges::any_of(mask.bands.front(), [](float wet) { return wet > 0; });
}

/// Level ground at 0 m with a town on it is a plain, and no sea.
bool is_built_on(const Scene& scene, const HeightField& above_sea) {
    const auto buildings = scene.solids.buildings();
    LargeVector<Vec2> places;
    for (std::size_t i = 0; i < buildings.size(); i += buildings.size() / 100 + 1) {
        places.emplace_back(scene.solids.box_of(buildings[i]).centre());
    }
    const LargeVector<float> ground_m = above_sea.heights_at(std::move(places), Workers(1));
    return 2 * std::ranges::count_if(
                   ground_m,
                   [](float height_m) { return height_m < 0 || is_at_sea_level(height_m); }) >
           std::ssize(ground_m);
}

/// A close map may hold only a harbour, and the open sea lies beside it.
bool has_sea_nearby(const HeightField& above_sea, const SampleWindow& window,
                    const Grid<float>& heights_m, double spacing_m) {
    constexpr double nearby_m = 4000;
    const double enlargement = nearby_m / (spacing_m * window.width);
    if (enlargement < 1.5 || std::ranges::none_of(heights_m, is_at_sea_level)) {
        return false;
    }
    const Vec2 to_middle = window.step * Vec2(window.width, window.height) / 2.0;
    const SampleWindow wide{window.origin + to_middle * (1 - enlargement),
                            window.step * enlargement, window.width, window.height};
    return has_sea(above_sea.heights_on(wide), spacing_m * enlargement);
}

/// Returns how high the water stands, if the ground shows any.
std::optional<float> find_sea(const LoadedScene& loaded, const SampleWindow& window,
                              const Grid<float>& ground_m) {
    const Scene& scene = loaded.scene;
    const HeightField& above_sea =
        scene.sea.ground_above ? *scene.sea.ground_above : *scene.terrain;
    const Grid<float> above_m = scene.sea.ground_above ? above_sea.heights_on(window) : ground_m;
    const double spacing_m = loaded.centre().scaled(window.step).pixel_size_m();
    if (!(has_sea(above_m, spacing_m) || has_sea_nearby(above_sea, window, above_m, spacing_m)) ||
        has_masked_water(scene, window) || is_built_on(scene, above_sea)) {
        return std::nullopt;
    }
    float level_m = -infinity;
    for (std::size_t i = 0; i < ground_m.size(); ++i) {
        level_m = std::fmax(level_m, ground_m.data()[i] - above_m.data()[i]);
    }
    return level_m;
}

}  // namespace

SampleWindow look_window(const LoadedScene& loaded, double enlargement) {
    const int side = int(128 * enlargement);
    const SampleWindow map = loaded.spread(128);
    return map.part((128 - side) / 2.0, (128 - side) / 2.0, side, side);
}

void choose_look(const SceneRequest& request, const SampleWindow& window, LoadedScene& loaded) {
    Scene& scene = loaded.scene;
    const Grid<float> ground_m = loaded.ground_m(window);
    scene.ground_range_m = Interval().add(ground_m.data(), ground_m.size());
    if (!request.product->is_in_colour()) {
        return;
    }
    scene.sea.level_m =
        request.seeks_sea ? find_sea(loaded, window, ground_m) : request.sea_level_m;
    if (request.seeks_sea && scene.sea.level_m) {
        loaded.metadata["SEA"] =
            concat("Ground up to 0 m ",
                   loaded.sea_level ? concat("of ", loaded.sea_level->name(), ' ') : "",
                   "is drawn as sea, since no sea level was given");
    }
    std::vector<float> land_m;
    std::ranges::copy_if(ground_m, std::back_inserter(land_m), [&](float height_m) {
        return height_m > scene.sea.level_m.value_or(-infinity);
    });
    fit_tint(std::move(land_m), request.has_own_tint, scene.look);
}

void fill_sea(const SampleWindow& window, Scene& scene) {
    if (scene.sea.level_m) {
        scene.terrain = flooded(std::move(scene.terrain), scene.sea);
    }
    if (scene.sea.level_m || scene.water) {
        survey_water(window, scene);
    }
}

}  // namespace cesium_terrain
