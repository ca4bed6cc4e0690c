#include "core/render/study/study_maps.hpp"

namespace cesium_terrain {
namespace {

/// Whether what is seen at a sample differs from what is seen to its right or below it.
template <class Kind>
bool is_edge(const TopView& view, int x, int y, Kind&& kind_of) {
    const auto at = [&](int dx, int dy) {
        return kind_of(view.triangles.at(x + 1 + dx, y + 1 + dy));
    };
    return view.has_buildings() && (at(0, 0) != at(1, 0) || at(0, 0) != at(0, 1));
}

/// `inks_of(tile)` gives the ink of the ground for each of its pixels.
template <class Inks>
Grid<std::uint8_t> draw(const Comparison& comparison, const SampleWindow& window,
                        const Workers& workers, Inks&& inks_of) {
    using enum ComparedTile::Cover;
    const Solids& solids = comparison.shared().solids;
    const auto building_of = [&](std::uint32_t seen) {
        return seen == no_triangle ? nullptr : &solids.owner(seen);
    };
    const auto is_tree = [&](std::uint32_t seen) {
        return seen != no_triangle && solids.owner(seen).is_tree();
    };
    Grid<std::uint8_t> map(window.width, window.height);
    const glm::ivec2 tiles = (glm::ivec2(window.width, window.height) - 1) / map_tile_side + 1;
    workers.for_each(std::size_t(tiles.x) * tiles.y, [&](std::size_t i) {
        const glm::ivec2 first = glm::ivec2(i % tiles.x, i / tiles.x) * map_tile_side;
        const ComparedTile tile(comparison, window, first);
        const Grid<Ink> inks = inks_of(tile);
        const TopView crowns = solids.trees().empty() ? TopView()
                                                      : tile.tile().top_view(tile.tile().ground_m(),
                                                                             solids, Vec2(0), true);
        for (int y = 0; y < std::min(map_tile_side, window.height - first.y); ++y) {
            for (int x = 0; x < std::min(map_tile_side, window.width - first.x); ++x) {
                const ComparedTile::Cover cover = tile.cover().at(x, y);
                // Trees are stippled, so that the light under them shows.
                const bool is_dot = y % 3 == 0 && (x + y / 3 * 2) % 4 == 0 &&
                                    crowns.has_buildings() &&
                                    is_tree(crowns.triangles.at(x + 1, y + 1));
                map.at(first.x + x, first.y + y) =
                    std::uint8_t(cover == nothing                          ? Ink::nothing
                                 : cover == proposed                       ? Ink::proposed
                                 : cover == removed                        ? Ink::removed
                                 : is_edge(tile.view(), x, y, building_of) ? Ink::outline
                                 : is_dot                                  ? Ink::tree
                                          : Ink(int(inks.at(x, y)) + (cover == roof ? 1 : 0)));
            }
        }
    });
    return map;
}

}  // namespace

Grid<std::uint8_t> draw_shadows(const Comparison& comparison, const SampleWindow& window,
                                const Sun& sun, const Workers& workers) {
    return draw(comparison, window, workers, [&](const ComparedTile& tile) {
        const ComparedTile::Sunlit sunlit = tile.sunlit(sun);
        Grid<Ink> inks(map_tile_side, map_tile_side);
        std::ranges::transform(sunlit.before, sunlit.after, inks.begin(),
                               [](float before, float after) {
                                   const bool was_sun = ComparedTile::Sunlit::is_sun(before);
                                   return ComparedTile::Sunlit::is_sun(after)
                                              ? (was_sun ? Ink::sun : Ink::freed)
                                              : (was_sun ? Ink::new_shadow : Ink::old_shadow);
                               });
        return inks;
    });
}

Grid<std::uint8_t> draw_losses(const Comparison& comparison, const SampleWindow& window,
                               const StudyDay& day, const Workers& workers) {
    return draw(comparison, window, workers, [&](const ComparedTile& tile) {
        Grid<Ink> inks(map_tile_side, map_tile_side);
        std::ranges::transform(hours_lost(tile, day), inks.begin(), [](float hours) {
            const auto steps = std::ranges::count_if(
                loss_steps_h, [&](float least_h) { return hours > least_h - 1e-3F; });
            return steps > 0                      ? Ink(int(Ink::loss) + 2 * (steps - 1))
                   : hours < -GroundLoss::least_h ? Ink::freed
                                                  : Ink::sun;
        });
        return inks;
    });
}

}  // namespace cesium_terrain
