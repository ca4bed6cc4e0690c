#include "core/buildings/extrude.hpp"

#include <algorithm>

namespace cesium_terrain {

std::vector<std::array<std::uint32_t, 2>> rim_edges(const Mesh& footprint) {
    std::vector<std::array<std::uint32_t, 2>> edges;
    edges.reserve(3 * footprint.triangles.size());
    for (const auto& [a, b, c] : footprint.triangles) {
        edges.insert(edges.end(), {{a, b}, {b, c}, {c, a}});
    }
    std::sort(edges.begin(), edges.end());
    std::vector<std::array<std::uint32_t, 2>> rim;
    rim.reserve(footprint.vertices.size());
    for (const auto& [from, to] : edges) {
        if (!std::binary_search(edges.begin(), edges.end(), std::array{to, from})) {
            rim.push_back({from, to});
        }
    }
    return rim;
}

Mesh extrude(const Mesh& footprint, double bottom_m, double top_m, bool has_floor) {
    const auto below = std::uint32_t(footprint.vertices.size());
    Mesh prism;
    prism.vertices.reserve(2 * footprint.vertices.size());
    for (const double z : {top_m, bottom_m}) {
        for (const Vec3& corner : footprint.vertices) {
            prism.vertices.emplace_back(corner.x, corner.y, z);
        }
    }
    prism.triangles.reserve(4 * footprint.vertices.size());
    prism.triangles.assign(footprint.triangles.begin(), footprint.triangles.end());
    for (const auto& [from, to] : rim_edges(footprint)) {
        prism.triangles.push_back({from + below, to + below, to});
        prism.triangles.push_back({from + below, to, from});
    }
    for (std::size_t i = 0; has_floor && i < footprint.triangles.size(); ++i) {
        const auto& [a, b, c] = footprint.triangles[i];
        prism.triangles.push_back({a + below, c + below, b + below});
    }
    return prism;
}

}  // namespace cesium_terrain
