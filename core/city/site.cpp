#include "core/city/site.hpp"

#include "core/city/plan.hpp"

namespace cesium_terrain {
namespace {

constexpr int samples = 400;

bool lies_under(MeshView mesh, Vec2 place) {
    for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
        const auto [a, b, c] = mesh.corners(t);
        const double area = twice_area(a, b, c);
        if (area * twice_area(a, b, place) > 0 && area * twice_area(b, c, place) >= 0 &&
            area * twice_area(c, a, place) >= 0) {
            return true;
        }
    }
    return false;
}

template <class Test>
double share_of(MeshView mesh, Test&& test) {
    return double(std::ranges::count_if(spread_over(mesh, samples), test)) / samples;
}

}  // namespace

Site::Site(const Solids& solids, const HeightField& terrain, const Demolition& demolition,
           const Workers& workers)
    : points_(demolition.points) {
    const auto stands_on_ground = [&](const Solid& solid) {
        constexpr double storey_m = 2.5;
        if (solid.kind != SolidKind::proposed) {
            return false;
        }
        const std::vector<Vec2> places = spread_over(solids.mesh_of(solid), 16);
        return std::ranges::any_of(
            terrain.heights_at({places.begin(), places.end()}, workers),
            [&](float ground_m) { return solids.box_of(solid).low.z < ground_m + storey_m; });
    };
    proposed_ = solids.subset(stands_on_ground, workers);
    outlines_.add(demolition.outlines, workers);
    outlines_.finish(workers);
}

bool Site::covers(Vec2 place) const {
    return roof_over(proposed_, place) || roof_over(outlines_, place);
}

bool Site::replaces(const Solids& solids, const Solid& building) const {
    constexpr double least_share = 0.25;
    const Box& box = solids.box_of(building);
    if (building.kind != SolidKind::building || !box.overlaps_in_plan(proposed_.bounds())) {
        return false;
    }
    const MeshView own = solids.mesh_of(building);
    return share_of(own, [&](Vec2 place) { return roof_over(proposed_, place).has_value(); }) >=
               least_share ||
           std::ranges::any_of(proposed_.all(), [&](const Solid& proposed) {
               return box.overlaps_in_plan(proposed_.box_of(proposed)) &&
                      share_of(proposed_.mesh_of(proposed),
                               [&](Vec2 place) { return lies_under(own, place); }) >= least_share;
           });
}

bool Site::demolishes(const Solids& solids, const Solid& building) const {
    const Box& box = solids.box_of(building);
    const MeshView own = solids.mesh_of(building);
    const auto holds = [&](Vec2 point) {
        return box.overlaps_in_plan({Vec3(point, 0), Vec3(point, 0)}) && lies_under(own, point);
    };
    return building.kind == SolidKind::building &&
           (std::ranges::any_of(points_, holds) ||
            (box.overlaps_in_plan(outlines_.bounds()) &&
             share_of(own, [&](Vec2 place) { return roof_over(outlines_, place).has_value(); }) >=
                 0.5));
}

}  // namespace cesium_terrain
