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
bool is_built_on(const Scene& scene) {
    const auto buildings = scene.solids.buildings();
    LargeVector<Vec2> places;
    for (std::size_t i = 0; i < buildings.size(); i += buildings.size() / 100 + 1) {
        places.emplace_back(scene.solids.box_of(buildings[i]).centre());
    }
    const LargeVector<float> ground_m = scene.terrain->heights_at(std::move(places), Workers(1));
    return 2 * std::ranges::count_if(ground_m, [](float height_m) { return height_m < 0.05F; }) >
           std::ssize(ground_m);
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
    scene.sea.level_m = request.sea_level_m;
    if (request.seeks_sea &&
        has_sea(ground_m, loaded.centre().scaled(window.step).pixel_size_m()) &&
        !has_masked_water(scene, window) && !is_built_on(scene)) {
        scene.sea.level_m = 0;
        loaded.metadata["SEA"] = "Ground up to 0 m is drawn as sea, since no sea level was given";
    }
    std::vector<float> land_m;
    std::ranges::copy_if(ground_m, std::back_inserter(land_m), [&](float height_m) {
        return height_m > scene.sea.level_m.value_or(-infinity);
    });
    fit_tint(std::move(land_m), request.has_own_tint, scene.look);
}

void fill_sea(const SampleWindow& window, Scene& scene) {
    if (scene.sea.level_m) {
        scene.terrain = flooded(std::move(scene.terrain), *scene.sea.level_m);
    }
    if (scene.sea.level_m || scene.water) {
        survey_water(window, scene);
    }
}

}  // namespace cesium_terrain
