#include "core/light/facades.hpp"

#include <map>

#include "core/city/plan.hpp"

namespace cesium_terrain {
namespace {

/// Sensors stand this far off their surface, so that it cannot shade them.
constexpr double clearance_m = 0.02;

/// A wall that has another building this near counts as a party wall.
constexpr double narrowest_gap_m = 0.3;

/// Metres east, north and up from a place.
struct LocalSpace {
    Vec3 origin;
    glm::dmat3 to_metres;
    glm::dmat3 to_pixels;

    LocalSpace(const GroundGeometry& geometry, Vec2 place)
        : origin(place, 0),
          to_metres(geometry.frame_at(place).metres_per_pixel),
          to_pixels(glm::inverse(to_metres)) {}

    /// With its front still its front.
    std::array<Vec3, 3> triangle(const Mesh& mesh, std::uint32_t index) const {
        std::array<Vec3, 3> corners = mesh.corners(index);
        for (Vec3& corner : corners) {
            corner = to_metres * (corner - origin);
        }
        if (glm::determinant(to_metres) < 0) {
            std::swap(corners[1], corners[2]);
        }
        return corners;
    }

    Vec3 in_scene(const Vec3& point) const { return origin + to_pixels * point; }
};

/// Calls `visit(corners, normal)` for each side of a triangle that may face outwards.
template <class Visit>
void for_each_side(const Solids& solids, const Solid& solid, std::uint32_t triangle,
                   const LocalSpace& space, Visit&& visit) {
    const std::array<Vec3, 3> corners = space.triangle(solids.mesh(), triangle);
    const Vec3 area = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
    if (glm::length(area) > 1e-6) {
        visit(corners, glm::normalize(area));
        if (solid.sides == Sides::both) {
            visit(corners, -glm::normalize(area));
        }
    }
}

/// Triangles in one plane, in its own axes: level along it, up its slope, and out of it.
struct Plane {
    glm::dmat3 axes;
    Box box;
    std::vector<std::array<Vec3, 3>> triangles;

    explicit Plane(const Vec3& normal) {
        const Vec3 level =
            normal.z < 0.9999 ? glm::normalize(Vec3(-normal.y, normal.x, 0)) : Vec3(1, 0, 0);
        const Vec3 up = glm::normalize(glm::cross(normal, level));
        axes = {glm::cross(up, normal), up, normal};
    }

    void add(std::array<Vec3, 3> corners) {
        for (Vec3& corner : corners) {
            box.add(corner = corner * axes);
        }
        triangles.push_back(corners);
    }

    /// The centres of those cells of a grid over `box` that lie on a triangle.
    std::vector<Vec3> points_on(glm::ivec2 cells) const {
        const SampleWindow grid{Vec2(box.low) + Vec2(box.size()) / Vec2(cells) / 2.0,
                                Vec2(box.size()) / Vec2(cells)};
        Grid<std::uint8_t> is_taken(cells.x, cells.y);
        std::vector<Vec3> points;
        for (const auto& [a, b, c] : triangles) {
            const glm::ivec2 first = glm::max(
                glm::floor((Vec2(glm::min(a, glm::min(b, c))) - grid.origin) / grid.step), 0.0);
            const glm::ivec2 last =
                glm::min(glm::ceil((Vec2(glm::max(a, glm::max(b, c))) - grid.origin) / grid.step),
                         Vec2(cells - 1));
            for (int y = first.y; y <= last.y; ++y) {
                for (int x = first.x; x <= last.x; ++x) {
                    const Vec2 at = grid.at(x, y);
                    const Vec3 weights =
                        Vec3(twice_area(b, c, at), twice_area(c, a, at), twice_area(a, b, at)) /
                        twice_area(a, b, c);
                    if (std::min({weights.x, weights.y, weights.z}) > -1e-9 &&
                        std::exchange(is_taken.at(x, y), 1) == 0) {
                        points.push_back(axes * Vec3(at, glm::dot(weights, Vec3(a.z, b.z, c.z))));
                    }
                }
            }
        }
        return points;
    }
};

std::vector<Plane> planes_of(const Solids& solids, const Solid& building, const LocalSpace& space,
                             const FacadeGrid& grid) {
    std::map<std::array<long, 4>, std::size_t> known;
    std::vector<Plane> planes;
    for (std::uint32_t t = building.first_triangle; t < building.end_triangle; ++t) {
        for_each_side(
            solids, building, t, space,
            [&](const std::array<Vec3, 3>& corners, const Vec3& normal) {
                if (normal.z < -0.3 ||
                    !(Facade{normal}.is_wall() ? grid.has_walls : grid.has_roofs)) {
                    return;
                }
                const std::array key{std::lround(100 * normal.x), std::lround(100 * normal.y),
                                     std::lround(100 * normal.z),
                                     std::lround(10 * glm::dot(normal, corners[0]))};
                const auto [entry, is_new] = known.emplace(key, planes.size());
                (is_new ? planes.emplace_back(normal) : planes[entry->second]).add(corners);
            });
    }
    return planes;
}

}  // namespace

std::vector<Facade> Town::facades_of(const Solid& building, const FacadeGrid& grid) const {
    const LocalSpace space(geometry, solids.box_of(building).centre());
    std::vector<Plane> planes = planes_of(solids, building, space, grid);
    const Workers alone(1);
    LargeVector<Vec2> places;
    for (const Plane& plane : planes) {
        for (const double along : {plane.box.low.x, plane.box.high.x}) {
            places.emplace_back(space.in_scene(
                plane.axes * Vec3(along, plane.box.centre().y, plane.box.centre().z)));
        }
    }
    const LargeVector<float> at_ends_m = terrain.heights_at(places, alone);

    std::vector<Facade> facades;
    LargeVector<Vec2> feet;
    for (std::size_t i = 0; i < planes.size(); ++i) {
        Plane& plane = planes[i];
        Facade& facade =
            facades.emplace_back(Facade{plane.axes[2], {places[2 * i], places[2 * i + 1]}});
        if (std::abs(facade.normal.z) < 0.01) {
            plane.box.low.y =
                std::fmax(plane.box.low.y, std::fmin(at_ends_m[2 * i], at_ends_m[2 * i + 1]));
        }
        const Vec2 size_m = plane.box.size();
        if (size_m.x < 0.05 || size_m.y < 0.05) {
            continue;
        }
        const glm::ivec2 cells = glm::max(glm::round(size_m / grid.spacing_m), 1.0);
        facade.cell_area_m2 = size_m.x * size_m.y / cells.x / cells.y;
        for (const Vec3& point : plane.points_on(cells)) {
            if (!is_inside(solids, space.in_scene(point + facade.normal * narrowest_gap_m))) {
                facade.sensors.push_back(
                    {space.in_scene(point + facade.normal * clearance_m), facade.normal});
                feet.emplace_back(facade.sensors.back().place);
            }
        }
    }
    const LargeVector<float> ground_m = terrain.heights_at(std::move(feet), alone);
    const float* under_m = ground_m.data();
    for (Facade& facade : facades) {
        std::erase_if(facade.sensors,
                      [&](const Sensor& sensor) { return !(sensor.place.z > *under_m++); });
    }
    std::erase_if(facades, [](const Facade& facade) { return facade.sensors.empty(); });
    return facades;
}

std::optional<Sensor> Town::on_nearest_wall(const Vec3& point, double reach_m,
                                            const std::optional<Vec3>& facing) const {
    const LocalSpace space(geometry, point);
    const Vec3 reach(glm::length(space.to_pixels[0]) * reach_m +
                     glm::length(space.to_pixels[1]) * reach_m);
    const Box around{point - reach, point + reach};
    std::optional<Sensor> nearest;
    const auto consider = [&](const std::array<Vec3, 3>& corners, const Vec3& normal) {
        if (std::abs(normal.z) > 0.3 ||
            (facing && glm::dot(Vec2(normal), Vec2(*facing)) <= 0.7 * glm::length(Vec2(*facing)))) {
            return;
        }
        // The triangle is cut level with the point, which leaves a stretch of the wall.
        std::vector<Vec2> cut;
        for (int i = 0; i < 3; ++i) {
            if (const Vec3& a = corners[i], &b = corners[(i + 1) % 3];
                (a.z < point.z) != (b.z < point.z)) {
                cut.emplace_back(glm::mix(a, b, (point.z - a.z) / (b.z - a.z)));
            }
        }
        if (cut.size() != 2 || cut[0] == cut[1]) {
            return;
        }
        const Vec2 along = cut[1] - cut[0];
        const Vec3 on_wall(
            cut[0] +
                along * std::clamp(-glm::dot(cut[0], along) / glm::dot(along, along), 0.0, 1.0),
            point.z);
        if (const double distance_m = glm::length(Vec2(on_wall));
            distance_m < reach_m &&
            !is_inside(solids, space.in_scene(on_wall + normal * narrowest_gap_m))) {
            reach_m = distance_m;
            nearest = {space.in_scene(on_wall + normal * clearance_m), normal};
        }
    };
    solids.search([&](const Box& box) { return box.overlaps_in_plan(around); },
                  [&](const SolidPiece& piece) {
                      for (auto t = piece.first_triangle;
                           t < piece.end_triangle && !piece.solid.is_tree(); ++t) {
                          for_each_side(solids, piece.solid, t, space, consider);
                      }
                  });
    return nearest;
}

}  // namespace cesium_terrain
