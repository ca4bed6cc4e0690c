#include "core/city/plan.hpp"

#include <numbers>

#include "core/city/geos.hpp"
#include "core/city/triangulate.hpp"

namespace cesium_terrain {
namespace {

/// Calls `visit(solid, height_m)` for each triangle of a building that lies over the place.
template <class Visit>
void for_each_crossing(const Solids& solids, Vec2 place, Visit&& visit) {
    // Round coordinates often lie on an edge, where two triangles would both count.
    place += Vec2(std::numbers::sqrt2, std::numbers::e) * 1e-6;
    const Box line{Vec3(place, 0), Vec3(place, 0)};
    const auto cross = [&](const SolidPiece& piece) {
        for (auto t = piece.first_triangle; t < piece.end_triangle && !piece.solid.is_tree(); ++t) {
            const auto [a, b, c] = solids.mesh().corners(t);
            const Vec3 weights =
                Vec3(twice_area(b, c, place), twice_area(c, a, place), twice_area(a, b, place)) /
                twice_area(a, b, c);
            if (weights.x >= 0 && weights.y >= 0 && weights.z >= 0 &&
                std::isfinite(weights.x + weights.y + weights.z)) {
                visit(piece.solid, glm::dot(weights, Vec3(a.z, b.z, c.z)));
            }
        }
    };
    solids.search([&](const Box& box) { return box.overlaps_in_plan(line); }, cross);
}

double triangle_area_in_plan(MeshView mesh, std::size_t triangle) {
    const auto [a, b, c] = mesh.corners(triangle);
    return std::abs(twice_area(a, b, c)) / 2;
}

}  // namespace

std::optional<double> roof_over(const Solids& solids, Vec2 place) {
    std::optional<double> highest_m;
    for_each_crossing(solids, place, [&](const Solid&, double height_m) {
        highest_m = std::max(highest_m.value_or(height_m), height_m);
    });
    return highest_m;
}

bool is_inside(const Solids& solids, const Vec3& point) {
    // A line up from inside a solid crosses its surface an odd number of times.
    std::vector<const Solid*> odd;
    for_each_crossing(solids, point, [&](const Solid& solid, double height_m) {
        if (height_m > point.z && solids.box_of(solid).low.z < point.z &&
            std::erase(odd, &solid) == 0) {
            odd.push_back(&solid);
        }
    });
    return !odd.empty();
}

double area_in_plan(MeshView mesh) {
    double total = 0;
    for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
        total += triangle_area_in_plan(mesh, t);
    }
    return total;
}

std::vector<Vec2> spread_over(MeshView mesh, int count) {
    const double total = area_in_plan(mesh);
    std::vector<Vec2> places;
    double before = 0;
    for (std::size_t t = 0; t < mesh.triangles.size() && total > 0; ++t) {
        const double area = triangle_area_in_plan(mesh, t);
        const auto [a, b, c] = mesh.corners(t);
        for (double next = 0;
             (next = (double(places.size()) + 0.5) * total / count) < before + area;) {
            const double across = std::fmod((double(places.size()) + 0.5) * std::numbers::phi, 1.0);
            places.emplace_back(
                glm::mix(a, glm::mix(b, c, across), std::sqrt((next - before) / area)));
        }
        before += area;
    }
    return places;
}

std::vector<Face> footprint_of(MeshView mesh) {
    std::vector<GEOSGeometry*> triangles;
    for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
        if (const auto [a, b, c] = mesh.corners(t); triangle_area_in_plan(mesh, t) > 1e-4) {
            triangles.push_back(polygon_of({{a, b, c}}, 2).release());
        }
    }
    const GeosShape all(GEOSGeom_createCollection_r(geos(), GEOS_GEOMETRYCOLLECTION,
                                                    triangles.data(), triangles.size()));
    const GeosShape joined(GEOSUnaryUnion_r(geos(), all.get()));
    std::vector<Face> faces;
    for_each_polygon(joined.get(),
                     [&](const GEOSGeometry* polygon) { faces.push_back(face_of(polygon)); });
    return faces;
}

LooseSolid flat_solid(const std::vector<Face>& faces) {
    Mesh mesh;
    for (const Face& face : faces) {
        add_triangles(face, 2, mesh);
    }
    return {{},
            {mesh.vertices.begin(), mesh.vertices.end()},
            {mesh.triangles.begin(), mesh.triangles.end()}};
}

}  // namespace cesium_terrain
