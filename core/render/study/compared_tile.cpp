#include "core/render/study/compared_tile.hpp"

#include "core/base/vectorize.hpp"
#include "core/light/solid_shadows.hpp"

namespace cesium_terrain {
namespace {

/// 1 where the two differ, and otherwise 0. It is empty if they are the same.
VECTORIZED Grid<float> differences(const ComparedTile::Sunlit& sunlit) {
    auto differs = Grid<float>::unfilled(map_tile_side, map_tile_side);
    int any = 0;
    for (std::size_t i = 0; i < differs.size(); ++i) {
        const int own = int(sunlit.before.data()[i] != sunlit.after.data()[i]);
        differs.data()[i] = float(own);
        any |= own;
    }
    return any != 0 ? differs : Grid<float>();
}

}  // namespace

ComparedTile::ComparedTile(const Comparison& comparison, const SampleWindow& grid, glm::ivec2 first)
    : comparison_(comparison),
      tile_(comparison.shared(), grid, first),
      view_(tile_.top_view(tile_.ground_m())),
      cover_(map_tile_side, map_tile_side, Cover::ground),
      counts_(map_tile_side, map_tile_side),
      receivers_(tile_.receivers(view_)),
      bounds_(receivers_.bounds()) {
    const auto mark = [&](const TopView& view, Cover cover) {
        for (int y = 0; view.has_buildings() && y < map_tile_side; ++y) {
            std::ranges::transform(std::span(MapTile::inner(view.triangles).row(y), map_tile_side),
                                   std::span(cover_.row(y), map_tile_side), cover_.row(y),
                                   [&](std::uint32_t seen, Cover under) {
                                       return seen != no_triangle ? cover : under;
                                   });
        }
    };
    mark(view_, Cover::roof);
    mark(tile_.top_view(view_.heights_m, comparison.removed(), Vec2(0), false), Cover::removed);
    mark(tile_.top_view(view_.heights_m, comparison.proposed(), Vec2(0), false), Cover::proposed);
    for (int y = 0; y < map_tile_side; ++y) {
        for (int x = 0; x < map_tile_side; ++x) {
            Cover& cover = cover_.at(x, y);
            cover = std::isnan(receivers_.z.at(x, y)) ? Cover::nothing : cover;
            counts_.at(x, y) = cover == Cover::ground || cover == Cover::roof ? 1 : 0;
        }
    }
}

ComparedTile::Sunlit ComparedTile::past_site(const LightRay& ray) const {
    Sunlit sunlit{counts_, counts_};
    comparison_.before().attenuate(receivers_, ray, sunlit.before.view());
    comparison_.after().attenuate(receivers_, ray, sunlit.after.view());
    return sunlit;
}

void ComparedTile::add_shared(const LightRay& ray, Grid<float> shared, Sunlit& sunlit) const {
    comparison_.shared().casters.attenuate(receivers_, ray, shared.view());
    for (Grid<float>* state : {&sunlit.before, &sunlit.after}) {
        std::transform(shared.begin(), shared.end(), state->begin(), state->begin(),
                       std::multiplies());
    }
}

ComparedTile::Sunlit ComparedTile::sunlit(const Sun& sun) const {
    const LightRay ray = tile_.shadow_ray(sun);
    Sunlit sunlit = past_site(ray);
    add_shared(ray, counts_, sunlit);
    return sunlit;
}

std::optional<ComparedTile::Sunlit> ComparedTile::changes(const Sun& sun) const {
    const LightRay ray = tile_.shadow_ray(sun);
    const auto may_fall_here = [&](const Solids& solids) {
        return may_shade(solids.bounds(), bounds_, receivers_.metres_per_unit, ray.to_light);
    };
    if (!may_fall_here(comparison_.removed()) && !may_fall_here(comparison_.proposed())) {
        return std::nullopt;
    }
    Sunlit sunlit = past_site(ray);
    Grid<float> differs = differences(sunlit);
    if (differs.size() == 0) {
        return std::nullopt;
    }
    add_shared(ray, std::move(differs), sunlit);
    return sunlit;
}

}  // namespace cesium_terrain
