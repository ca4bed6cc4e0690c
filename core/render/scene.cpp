#include "core/render/scene.hpp"

#include "core/light/building_caster.hpp"
#include "core/light/terrain_caster.hpp"

namespace cesium_terrain {
namespace {

/// The mean width of some of the solids, in which each counts by the ground that it covers.
double usual_width(const Solids& solids) {
    Vec2 sum(0, 1e-300);
    for (std::size_t i = 0; i < solids.size(); i += solids.size() / 4096 + 1) {
        if (const Box& box = solids.box_of(solids.all()[i]); !box.empty()) {
            const double area = box.size().x * box.size().y;
            sum += Vec2(std::sqrt(area), 1) * area;
        }
    }
    return sum.x / sum.y;
}

}  // namespace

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
    scene->usual_solid_m = usual_width(scene->solids);
    if (scene->geometry && scene->solids.size() > 0) {
        scene->usual_solid_m *=
            scene->geometry->frame_at(scene->solids.bounds().centre()).pixel_size_m();
    }
    return scene;
}

}  // namespace cesium_terrain
