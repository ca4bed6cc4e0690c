#include "core/render/study/compared_tile.hpp"

#include "core/base/vectorize.hpp"
#include "core/light/solid_shadows.hpp"

namespace cesium_terrain {
namespace {

/// 1 where the two differ, and otherwise 0. It is empty if they are the same.
VECTORIZED Grid<float> differences(const ComparedTile::Sunlit& sunlit) {
    auto differs = Grid<float>::unfilled(sunlit.before.width(), sunlit.before.height());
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
      counts_(map_tile_side, map_tile_side) {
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
            cover = std::isnan(view_.heights_m.at(x + 1, y + 1)) ? Cover::nothing : cover;
            counts_.at(x, y) = cover == Cover::ground || cover == Cover::roof ? 1 : 0;
        }
    }
    for (int y = 0; y < map_tile_side; y += block_side) {
        for (int x = 0; x < map_tile_side; x += block_side) {
            blocks_.push_back(block_at({x, y}, block_side));
        }
    }
}

ComparedTile::Block ComparedTile::block_at(glm::ivec2 corner, int side) const {
    Block block{corner, tile_.grid(), tile_.receivers(view_), {}};
    block.grid.first += corner;
    for (GridView<const float>* values :
         {&block.receivers.x, &block.receivers.y, &block.receivers.z}) {
        *values = values->part(corner.x, corner.y, side, side);
    }
    block.bounds = block.receivers.bounds();
    return block;
}

ComparedTile::Sunlit ComparedTile::past_site(const Block& block, const LightRay& ray) const {
    const int side = block.receivers.z.width;
    Sunlit sunlit{Grid<float>::unfilled(side, side), {}};
    counts_.view().part(block.corner.x, block.corner.y, side, side).copy_to(sunlit.before.view());
    sunlit.after = sunlit.before;
    comparison_.before().attenuate(block.receivers, ray, sunlit.before.view());
    comparison_.after().attenuate(block.receivers, ray, sunlit.after.view());
    return sunlit;
}

void ComparedTile::add_shared(const Block& block, const LightRay& ray, Grid<float> shared,
                              Sunlit& sunlit) const {
    Receivers receivers = block.receivers;
    receivers.grid = &block.grid;
    comparison_.shared().casters.attenuate(receivers, ray, shared.view());
    for (Grid<float>* state : {&sunlit.before, &sunlit.after}) {
        std::transform(shared.begin(), shared.end(), state->begin(), state->begin(),
                       std::multiplies());
    }
}

ComparedTile::Sunlit ComparedTile::sunlit(const Sun& sun) const {
    const LightRay ray = tile_.shadow_ray(sun);
    const Block whole = block_at({0, 0}, map_tile_side);
    Sunlit sunlit = past_site(whole, ray);
    add_shared(whole, ray, counts_, sunlit);
    return sunlit;
}

void ComparedTile::for_each_change(
    const Sun& sun, const std::function<void(glm::ivec2, const Sunlit&)>& visit) const {
    const LightRay ray = tile_.shadow_ray(sun);
    const auto may_change = [&](const Box& receivers) {
        return std::ranges::any_of(
            std::array{&comparison_.proposed(), &comparison_.removed()}, [&](const Solids* site) {
                return may_shade(site->bounds(), receivers,
                                 blocks_.front().receivers.metres_per_unit, ray.to_light);
            });
    };
    Box whole;
    std::ranges::for_each(blocks_, [&](const Block& block) { whole.add(block.bounds); });
    if (!may_change(whole)) {
        return;
    }
    for (const Block& block : blocks_) {
        if (!may_change(block.bounds)) {
            continue;
        }
        Sunlit sunlit = past_site(block, ray);
        if (Grid<float> differs = differences(sunlit); differs.size() > 0) {
            add_shared(block, ray, std::move(differs), sunlit);
            visit(block.corner, sunlit);
        }
    }
}

}  // namespace cesium_terrain
