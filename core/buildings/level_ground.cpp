#include "core/buildings/level_ground.hpp"

#include <algorithm>
#include <cmath>

namespace cesium_terrain {
namespace {

/// Whether `upper` has its middle over `lower`, and begins in the top half of that or above it.
bool rests_on(const Plot& upper, const Plot& lower) {
    return upper.box.low.z > lower.box.centre().z && covers(lower.mesh, upper.box.centre());
}

bool has_corner_on_ground(const Plot* solid) {
    return std::any_of(
        solid->mesh.vertices.begin(), solid->mesh.vertices.end(),
        [solid](const Vec3& corner) { return std::abs(corner.z - solid->lowest_ground_m) < 1e-3; });
}

}  // namespace

void stand_on_level_ground(std::span<PlotBatch> batches, const Workers& workers) {
    std::vector<Plot*> solids =
        plots_of(batches, [](const Building& building) { return building.is_solid; });
    std::ranges::stable_sort(solids, {}, [](const Plot* solid) { return solid->box.low.z; });
    const BoxTree tree = tree_of(solids, workers);
    std::vector<const Plot*> lowest;
    for (Plot* solid : solids) {
        const Vec3 middle = solid->box.centre();
        std::size_t carrier = solids.size();
        tree.search(
            [&](const Box& box) {
                return box.overlaps_in_plan({middle, middle});
            },
            [&](std::size_t i, const Box&) {
                carrier = i < carrier && rests_on(*solid, *solids[i]) ? i : carrier;
            });
        if (carrier < solids.size()) {
            solid->lift_m = solids[carrier]->lift_m;
        } else {
            solid->lift_m = solid->lowest_ground_m - solid->box.low.z;
            lowest.push_back(solid);
        }
    }
    // In a surveyed town, even by the sea, hardly any corner is exactly on the datum.
    if (10 * std::ranges::count_if(lowest, has_corner_on_ground) >= std::ssize(lowest)) {
        std::for_each(solids.begin(), solids.end(), [](Plot* solid) { solid->lift_m = 0; });
    }
}

}  // namespace cesium_terrain
