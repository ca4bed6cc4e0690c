#include "core/buildings/extrude.hpp"

#include <algorithm>

namespace cesium_terrain {

namespace {

using Edge = std::array<std::uint32_t, 2>;

/// The edges that only one triangle has, courtyards included, each in that triangle's direction.
std::vector<Edge> rim_edges(const Mesh& footprint) {
    // Two triangles pass along their shared edge in opposite directions, which sort side by side.
    std::vector<std::uint64_t> keys;
    keys.reserve(3 * footprint.triangles.size());
    for (const auto& [a, b, c] : footprint.triangles) {
        for (const auto& [from, to] : {Edge{a, b}, Edge{b, c}, Edge{c, a}}) {
            keys.push_back(std::uint64_t{std::min(from, to)} << 33 |
                           std::uint64_t{std::max(from, to)} << 1 | (from > to ? 1 : 0));
        }
    }
    std::sort(keys.begin(), keys.end());
    std::vector<Edge> rim;
    rim.reserve(footprint.vertices.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (i + 1 < keys.size() && (keys[i] ^ keys[i + 1]) == 1) {
            ++i;
            continue;
        }
        const Edge edge{std::uint32_t(keys[i] >> 33), std::uint32_t(keys[i] >> 1)};
        rim.push_back(keys[i] % 2 == 0 ? edge : Edge{edge[1], edge[0]});
    }
    return rim;
}

}  // namespace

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
