#include "core/city/building.hpp"

#include <array>

namespace cesium_terrain {

Vec3 area_vector(std::span<const Vec3> ring) {
    Vec3 sum(0);
    for (std::size_t i = 2; i < ring.size(); ++i) {
        sum += glm::cross(ring[i - 1] - ring[0], ring[i] - ring[0]);
    }
    return sum;
}

Box box_of(const std::vector<Face>& faces) {
    Box box;
    for_each_corner(faces, [&box](const Vec3& corner) { box.add(corner); });
    return box;
}

bool forms_solid(const std::vector<Face>& faces, bool has_height) {
    constexpr double least_height = 0.1;
    if (!(box_of(faces).size().z > least_height)) {
        return false;
    }
    std::vector<std::array<double, 4>> edges;
    for (const Face& face : faces) {
        for (const Ring& ring : face) {
            for (std::size_t i = 1; i < ring.size(); ++i) {
                const std::array from{ring[i - 1].x, ring[i - 1].y};
                const std::array to{ring[i].x, ring[i].y};
                if (from != to) {
                    const auto [first, second] = std::minmax(from, to);
                    edges.push_back({first[0], first[1], second[0], second[1]});
                } else if (std::abs(ring[i].z - ring[i - 1].z) > least_height && faces.size() > 1) {
                    return true;  // The side of a wall.
                }
            }
        }
    }
    // Seen from above, an edge that two faces share is there twice. In a mesh, most are.
    std::ranges::sort(edges);
    const auto shared = edges.end() - std::unique(edges.begin(), edges.end());
    const bool is_mesh = faces.size() > 2 && 4 * shared > std::ssize(edges);
    return is_mesh || (shared > 0 && faces.size() > 1 && !has_height);
}

}  // namespace cesium_terrain
