#include "core/view/crease_edges.hpp"

#include <algorithm>
#include <cmath>

namespace cesium_terrain {

Segments crease_edges(const Solids& solids) {
    constexpr double flat_cosine = 0.94;  // 20 degrees.
    struct Edge {
        std::array<double, 6> ends;
        Vec3 normal;
    };
    Segments creases;
    std::vector<Edge> edges;
    const auto add_creases = [&](const Solid& solid) {
        edges.clear();
        for (std::uint32_t t = solid.first_triangle; t < solid.end_triangle; ++t) {
            const auto corners = solids.mesh().corners(t);
            const Vec3 normal =
                glm::normalize(glm::cross(corners[1] - corners[0], corners[2] - corners[0]));
            for (int i = 0; i < 3; ++i) {
                const Vec3 &a = corners[i], &b = corners[(i + 1) % 3];
                edges.push_back({std::min(std::array{a.x, a.y, a.z, b.x, b.y, b.z},
                                          std::array{b.x, b.y, b.z, a.x, a.y, a.z}),
                                 normal});
            }
        }
        std::sort(edges.begin(), edges.end(),
                  [](const Edge& a, const Edge& b) { return a.ends < b.ends; });
        for (auto edge = edges.begin(); edge != edges.end();) {
            const auto end = std::find_if(
                edge, edges.end(), [&](const Edge& other) { return other.ends != edge->ends; });
            const auto bends = [&](const Edge& other) {
                return std::abs(glm::dot(other.normal, edge->normal)) < flat_cosine;
            };
            if (const auto& e = edge->ends; end == edge + 1 || std::any_of(edge, end, bends)) {
                creases.push_back({Vec3(e[0], e[1], e[2]), Vec3(e[3], e[4], e[5])});
            }
            edge = end;
        }
    };
    solids.search([](const Box&) { return true; }, add_creases);
    return creases;
}

}  // namespace cesium_terrain
