#include "core/render/view/crease_edges.hpp"

namespace cesium_terrain {
namespace {

struct Edge {
    std::array<double, 6> ends;  ///< In sorted order, so that both faces name it alike.
    glm::vec3 normal;
};

/// `edges` is scratch space.
void add_creases(const Solids& solids, const Solid& solid, std::vector<Edge>& edges,
                 Segments& creases) {
    constexpr double flat_cosine = 0.94;  // 20 degrees.
    edges.clear();
    for (std::uint32_t t = solid.first_triangle; t < solid.end_triangle; ++t) {
        const auto corners = solids.mesh().corners(t);
        for (int i = 0; i < 3; ++i) {
            const Vec3 &a = corners[i], &b = corners[(i + 1) % 3];
            edges.push_back({std::min(std::array{a.x, a.y, a.z, b.x, b.y, b.z},
                                      std::array{b.x, b.y, b.z, a.x, a.y, a.z}),
                             solids.normal(t)});
        }
    }
    std::ranges::sort(edges, std::less(), &Edge::ends);
    for (auto edge = edges.begin(); edge != edges.end();) {
        const auto end = std::find_if(edge, edges.end(),
                                      [&](const Edge& other) { return other.ends != edge->ends; });
        const auto bends = [&](const Edge& other) {
            return std::abs(glm::dot(other.normal, edge->normal)) < flat_cosine;
        };
        if (const auto& e = edge->ends; end == edge + 1 || std::any_of(edge, end, bends)) {
            creases.push_back({Vec3(e[0], e[1], e[2]), Vec3(e[3], e[4], e[5])});
        }
        edge = end;
    }
}

}  // namespace

std::vector<Segments> crease_edges(const Solids& solids, const Camera& camera, double shortest_px,
                                   const Workers& workers) {
    constexpr std::size_t batch_size = 256;
    std::vector<Segments> batches((solids.size() + batch_size - 1) / batch_size);
    workers.for_each(batches.size(), [&](std::size_t batch) {
        std::vector<Edge> edges;
        const auto rest = solids.all().subspan(batch * batch_size);
        for (const Solid& solid : rest.first(std::min(batch_size, rest.size()))) {
            const Box& box = solids.box_of(solid);
            if (!solid.is_tree() &&
                camera.may_span(box.centre(), glm::length(box.size()) / 2, shortest_px) &&
                glm::length(Vec2(box.size())) >=
                    shortest_px * camera.pixel_size_m(camera.to_view(box.centre()).z -
                                                      glm::length(box.size()))) {
                add_creases(solids, solid, edges, batches[batch]);
            }
        }
    });
    std::erase(batches, Segments());
    return batches;
}

}  // namespace cesium_terrain
