#include "core/render/study/comparison.hpp"

#include "core/light/building_caster.hpp"

namespace cesium_terrain {

Comparison::Comparison(Scene proposed, Solids removed, const Context& context)
    : removed_(std::move(removed)) {
    const auto is_proposed = [](const Solid& solid) { return solid.kind == SolidKind::proposed; };
    proposed_ = proposed.solids.subset(is_proposed, context.workers());
    proposed.solids = proposed.solids.subset(std::not_fn(is_proposed), context.workers());
    shared_ = finish_scene(std::move(proposed), context);
    if (removed_.size() > 0) {
        before_.list.push_back(building_caster(removed_));
    }
    after_.list.push_back(building_caster(proposed_));
}

}  // namespace cesium_terrain
