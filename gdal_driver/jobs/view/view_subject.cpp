#include "gdal_driver/jobs/view/view_subject.hpp"

namespace cesium_terrain {
namespace {

/// The corners of what shows of a building, or with a step of 7 two opposite ones.
void add_corners(const Box& box, int step, std::vector<Vec3>& points) {
    for (int i = 0; i < 8 && !box.empty(); i += step) {
        points.emplace_back((i & 1) == 0 ? box.low.x : box.high.x,
                            (i & 2) == 0 ? box.high.y : box.low.y,
                            (i & 4) == 0 ? box.centre().z : box.high.z);
    }
}

double plan_area(const Box& box) {
    return box.empty() ? 0 : box.size().x * box.size().y;
}

}  // namespace

double ViewSubject::reach_m() const {
    Box box;
    std::ranges::for_each(points, [&box](const Vec3& p) { box.add(p); });
    return glm::length(box.size()) / 2;
}

void ViewSubject::add_base(double base_m, const World& world) {
    std::ranges::transform(std::vector(points), std::back_inserter(points), [&](const Vec3& point) {
        return world.point({Vec2(world.lon_lat_height(point)), base_m});
    });
}

ViewSubject ground_subject(const LoadedScene& loaded, const GridMapping& to_degrees,
                           const World& world) {
    constexpr int side = 41;
    const Vec2 step = (Vec2(loaded.grid.width, loaded.grid.height) - 0.2) / (side - 1.0);
    const SampleWindow window{Vec2(0.1), step, side, side};
    const Grid<float> ground_m = loaded.ground_m(window);
    Grid<Vec2> places = window.places();
    to_degrees.apply({places.data(), places.size()});
    const float sea_m = loaded.scene.sea.level_m.value_or(-infinity);
    const bool has_ground =
        !std::ranges::all_of(ground_m, [](float height_m) { return std::isnan(height_m); });
    ViewSubject subject{.margin = 1.05};
    for (const float* height_m = ground_m.data(); const Vec2& place : places) {
        if (std::isfinite(place.x) && (!has_ground || !std::isnan(*height_m))) {
            subject.points.push_back(
                world.point({place, has_ground ? std::max(*height_m, sea_m) : 0}));
        }
        ++height_m;
    }
    return subject;
}

ViewSubject building_subject(const Solids& solids, const World& world) {
    const auto buildings = solids.buildings();
    const auto area_of = [&](const Solid& solid) { return plan_area(solids.box_of(solid)); };
    const Box& largest = solids.box_of(*std::ranges::max_element(buildings, {}, area_of));
    double built_m2 = 0;
    Box all;
    for (const Solid& solid : buildings) {
        built_m2 += area_of(solid);
        all.add(solids.box_of(solid));
    }
    const bool is_town = buildings.size() > 100;
    const bool is_scattered = built_m2 < 1e-3 * plan_area(all) &&
                              glm::length(all.size()) > 50 * glm::length(largest.size());
    ViewSubject subject{.margin = is_town && !is_scattered ? 1.0 : 1.1};
    const Box shown = is_scattered ? largest.widened(1.5 * glm::length(largest.size())) : all;
    // Some thousands outline a great city as well as all would.
    const std::size_t stride = is_scattered ? 1 : buildings.size() / 20'000 * 2 + 1;
    for (std::size_t i = 0; i < buildings.size(); i += stride) {
        const Solid& solid = buildings[i];
        if (shown.overlaps_in_plan(solids.box_of(solid))) {
            add_corners(solids.box_of(solid), is_town && !is_scattered ? 7 : 1, subject.points);
        }
    }
    if (is_scattered) {
        subject.middle_deg = world.lon_lat_height(largest.centre());
        subject.margin = 1.5;
    }
    return subject;
}

ViewSubject proposal_subject(const Solids& solids, const World& world) {
    Box box;
    for (const Solid& solid : solids.buildings()) {
        if (solid.kind == SolidKind::proposed) {
            box.add(solids.box_of(solid));
        }
    }
    if (box.empty()) {
        return building_subject(solids, world);
    }
    const Vec3 around(Vec2(std::max(30.0, 2 * box.size().z)), 0);
    ViewSubject subject{.margin = 1, .middle_deg = world.lon_lat_height(box.centre())};
    add_corners({box.low - around, box.high + around}, 1, subject.points);
    return subject;
}

}  // namespace cesium_terrain
