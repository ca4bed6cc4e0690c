#include "core/city/extrude.hpp"

namespace cesium_terrain {

/// A wall stands on each edge that only one triangle has, those of courtyards included.
template <class Visit>
void Extruder::for_each_wall(MeshView footprint, Visit&& visit) {
    // Two triangles pass along their shared edge in opposite directions, which sort side by side.
    edges_.clear();
    for (const auto& [a, b, c] : footprint.triangles) {
        for (const auto& [from, to] : {std::pair(a, b), std::pair(b, c), std::pair(c, a)}) {
            edges_.push_back(std::uint64_t{std::min(from, to)} << 33 |
                             std::uint64_t{std::max(from, to)} << 1 | (from > to ? 1 : 0));
        }
    }
    std::ranges::sort(edges_);
    for (std::size_t i = 0; i < edges_.size(); ++i) {
        if (i + 1 < edges_.size() && (edges_[i] ^ edges_[i + 1]) == 1) {
            ++i;
            continue;
        }
        const auto low = std::uint32_t(edges_[i] >> 33);
        const auto high = std::uint32_t(edges_[i] >> 1);
        edges_[i] % 2 == 0 ? visit(low, high) : visit(high, low);
    }
}

std::uint32_t Extruder::count_walls(MeshView footprint) {
    std::uint32_t count = 0;
    for_each_wall(footprint, [&count](std::uint32_t, std::uint32_t) { ++count; });
    return count;
}

const Mesh& Extruder::extrude(MeshView footprint, double bottom_m, double top_m, bool has_floor,
                              bool is_pitched) {
    prism_.vertices.clear();
    for (const Vec3& corner : footprint.vertices) {
        prism_.vertices.emplace_back(corner.x, corner.y, is_pitched ? top_m + corner.z : top_m);
    }
    for (const Vec3& corner : footprint.vertices) {
        prism_.vertices.emplace_back(corner.x, corner.y, bottom_m);
    }
    prism_.triangles.assign(footprint.triangles.begin(), footprint.triangles.end());
    const auto below = std::uint32_t(footprint.vertices.size());
    for_each_wall(footprint, [&](std::uint32_t from, std::uint32_t to) {
        prism_.triangles.push_back({from + below, to + below, to});
        prism_.triangles.push_back({from + below, to, from});
    });
    for (std::size_t i = 0; has_floor && i < footprint.triangles.size(); ++i) {
        const auto& [a, b, c] = footprint.triangles[i];
        prism_.triangles.push_back({a + below, c + below, b + below});
    }
    return prism_;
}

}  // namespace cesium_terrain
