#include "core/city/level_ground.hpp"

namespace cesium_terrain {
namespace {

/// Whether `upper` has its middle over `lower`, and begins in the top half of that or above it.
bool rests_on(const GroundedBuilding& upper, const GroundedBuilding& lower) {
    return upper.box.low.z > lower.box.centre().z && covers(lower.mesh, upper.box.centre());
}

/// Reaches a little beyond a solid, to what it only touches.
Vec3 just_outside(const GroundedBuilding& solid, const Vec3& corner) {
    return corner + (corner - solid.box.centre()) / 50.0;
}

/// Whether `upper` is attached to the side of `lower`, at least a storey above the foot of that.
bool hangs_on(const GroundedBuilding& upper, const GroundedBuilding& lower) {
    constexpr double storey_m = 3;
    return upper.box.low.z >= lower.box.low.z + storey_m && upper.box.high.z <= lower.box.high.z &&
           std::ranges::any_of(upper.mesh.vertices, [&](const Vec3& corner) {
               return covers(lower.mesh, just_outside(upper, corner));
           });
}

/// The first of the solids that `upper` rests on, or of two that it bridges; or null.
const GroundedBuilding* carrier_of(const GroundedBuilding& upper,
                                   const std::vector<GroundedBuilding*>& solids,
                                   const BoxTree& tree) {
    const Box around{just_outside(upper, upper.box.low), just_outside(upper, upper.box.high)};
    std::size_t base = solids.size();
    std::vector<std::size_t> piers;
    tree.search([&](const Box& box) { return box.overlaps_in_plan(around); },
                [&](std::size_t i, const Box&) {
                    if (rests_on(upper, *solids[i])) {
                        base = std::min(base, i);
                    } else if (hangs_on(upper, *solids[i])) {
                        piers.push_back(i);
                    }
                });
    return base < solids.size() ? solids[base]
           : piers.size() > 1   ? solids[std::ranges::min(piers)]
                                : nullptr;
}

bool has_corner_on_ground(const GroundedBuilding* solid) {
    return std::ranges::any_of(solid->mesh.vertices, [solid](const Vec3& corner) {
        return std::abs(corner.z - solid->lowest_ground_m) < 1e-3;
    });
}

}  // namespace

void stand_on_level_ground(std::vector<GroundedBuilding*> solids, const Workers& workers) {
    std::ranges::stable_sort(solids, {},
                             [](const GroundedBuilding* solid) { return solid->box.low.z; });
    const BoxTree tree = tree_of(solids, workers);
    std::vector<const GroundedBuilding*> lowest;
    for (GroundedBuilding* solid : solids) {
        if (const GroundedBuilding* carrier = carrier_of(*solid, solids, tree)) {
            solid->lift_m = carrier->lift_m;
        } else {
            solid->lift_m = solid->lowest_ground_m - solid->box.low.z;
            lowest.push_back(solid);
        }
    }
    // In a surveyed town, even by the sea, hardly any corner is exactly on the datum.
    if (10 * std::ranges::count_if(lowest, has_corner_on_ground) >= std::ssize(lowest)) {
        std::ranges::for_each(solids, [](GroundedBuilding* solid) { solid->lift_m = 0; });
    }
}

}  // namespace cesium_terrain
