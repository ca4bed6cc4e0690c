#include "core/render/scene.hpp"

#include "core/light/building_caster.hpp"
#include "core/light/terrain_caster.hpp"

namespace cesium_terrain {

std::unique_ptr<const Scene> finish_scene(Scene loaded, const Context& context) {
    auto scene = std::make_unique<Scene>(std::move(loaded));
    // The list of casters. The terrain is first, so that the others can skip what it has darkened.
    auto& casters = scene->casters.list;
    casters.push_back(terrain_caster(*scene->terrain, context));
    if (!scene->solids.buildings().empty()) {
        casters.push_back(building_caster(scene->solids));
    }
    if (!scene->solids.trees().empty()) {
        casters.push_back(tree_caster(scene->solids, scene->transmittance));
    }
    return scene;
}

}  // namespace cesium_terrain
