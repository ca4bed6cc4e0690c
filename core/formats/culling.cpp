#include "core/formats/culling.hpp"

#include "core/base/text.hpp"
#include "core/geo/ground_frame.hpp"

namespace cesium_terrain {
namespace {

Vec3 to_vec3(const std::array<double, 3>& stored) {
    return {stored[0], stored[1], stored[2]};
}

/// Cesium draws nothing of a tile whose sphere is outside the view.
std::string sphere_fault(const QuantizedMesh::Header& header, const std::vector<Vec3>& vertices) {
    const Vec3 centre = to_vec3(header.sphere_centre);
    if (!std::isfinite(glm::length(centre) + header.sphere_radius)) {
        return "the sphere is not a number";
    }
    double farthest_m = 0;
    for (const Vec3& vertex : vertices) {
        farthest_m = std::max(farthest_m, glm::distance(vertex, centre));
    }
    // Sound producers' spheres are up to 6% short, which costs a corner at the edge of the screen.
    if (farthest_m <= 1.15 * header.sphere_radius + 1) {
        return "";
    }
    return concat("the radius is ", std::round(header.sphere_radius), " m, but a vertex is ",
                  std::round(farthest_m), " m from the centre");
}

/// The angle at the Earth's centre from a place to its horizon, with the ellipsoid scaled to a unit
/// sphere. Two places see each other if they are no further apart than the sum of their angles. It
/// is negative under the surface, where Cesium hides a point from a camera that is not as high.
double horizon_angle(double radii) {
    return radii >= 1 ? std::acos(1 / radii) : -std::acos(radii);
}

/// Cesium skips a tile, and all below it, while its point is behind the horizon. So whoever sees a
/// vertex must see the point (Ring, "Horizon culling", 2013).
std::string horizon_fault(const QuantizedMesh::Header& header, const std::vector<Vec3>& vertices,
                          int level) {
    const Vec3 point = to_vec3(header.horizon_point);
    const double radii = glm::length(point);
    // Cesium makes its own point for a tile that dips under the ellipsoid, unless that spans a
    // hemisphere, and it never hides a point that is not a number.
    if ((header.lowest_m < 0 && level > 0) || !std::isfinite(radii)) {
        return "";
    }
    const Ellipsoid earth;
    const Vec3 axes_m =
        earth.equatorial_radius_m * Vec3(1, 1, std::sqrt(1 - earth.squared_eccentricity));
    const double tile_angle = std::numbers::pi / tiles_per_root(level);
    // From more than a few tiles away, Cesium draws a coarser level instead.
    const double drawn_within = 4 * tile_angle;
    double needed = 0;
    for (const Vec3& vertex : vertices) {
        const Vec3 scaled = vertex / axes_m;
        const double apart =
            std::atan2(glm::length(glm::cross(scaled, point)), glm::dot(scaled, point));
        needed = std::max(
            needed, apart + std::clamp(horizon_angle(glm::length(scaled)), 0.0, drawn_within));
    }
    // A tenth of a tile on the horizon goes unnoticed, and no camera is lower than a person's eyes.
    const double slack = 0.1 * tile_angle + horizon_angle(1 + 2 / earth_radius_m);
    if (needed <= horizon_angle(radii) + slack) {
        return "";
    }
    return radii < 0.999 ? "the point is inside the Earth"
                         : "the point is too low or too far aside";
}

}  // namespace

std::vector<Vec3> earth_centred_vertices(const QuantizedMesh& mesh, const Tiling& tiling,
                                         const TileKey& key) {
    const double tiles = tiles_per_root(key.level);
    const double north_deg = tiling.lat_deg(double(key.y) / tiles);
    const double south_deg = tiling.lat_deg(double(key.y + 1) / tiles);
    std::vector<Vec3> vertices(mesh.u.size());
    for (std::size_t i = 0; i < vertices.size(); ++i) {
        const Vec2 share = Vec2(mesh.u[i], mesh.v[i]) / double(QuantizedMesh::full_scale);
        vertices[i] = Ellipsoid().point(tiling.lon_deg((double(key.x) + share.x) / tiles),
                                        std::lerp(south_deg, north_deg, share.y), mesh.height_m(i));
    }
    return vertices;
}

CullingFaults culling_faults(const QuantizedMesh& mesh, const Tiling& tiling, const TileKey& key) {
    if (mesh.indices.empty()) {
        return {};
    }
    const std::vector<Vec3> vertices = earth_centred_vertices(mesh, tiling, key);
    return {sphere_fault(mesh.header, vertices), horizon_fault(mesh.header, vertices, key.level)};
}

}  // namespace cesium_terrain
