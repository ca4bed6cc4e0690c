#include "core/render/solids.hpp"

#include "core/error.hpp"

namespace cesium_terrain {

void Solids::make_room(std::size_t solids, std::size_t vertices, std::size_t triangles) {
    mesh_.vertices.reserve(mesh_.vertices.size() + vertices);
    mesh_.triangles.reserve(mesh_.triangles.size() + triangles);
    owners_.reserve(owners_.size() + triangles);
    solids_.reserve(solids_.size() + solids);
    boxes_.reserve(boxes_.size() + solids);
}

Solids Solids::with_vertices(std::vector<Vec3> vertices, bool is_mirrored) const {
    Solids moved;
    moved.mesh_ = {std::move(vertices), mesh_.triangles};
    moved.owners_ = owners_;
    moved.solids_ = solids_;
    moved.boxes_.resize(boxes_.size());
    for (std::uint32_t t = 0; t < owners_.size(); ++t) {
        if (is_mirrored) {
            std::swap(moved.mesh_.triangles[t][1], moved.mesh_.triangles[t][2]);
        }
        const auto [a, b, c] = moved.mesh_.corners(t);
        moved.normals_.emplace_back(glm::normalize(glm::cross(b - a, c - a)));
        for (const Vec3& corner : {a, b, c}) {
            moved.boxes_[owners_[t]].add(corner);
        }
    }
    moved.finish();
    return moved;
}

void Solids::add(const Mesh& mesh, Solid solid) {
    constexpr std::size_t most_triangles = 500'000'000;
    if (mesh_.triangles.size() + mesh.triangles.size() > most_triangles) {
        throw Error("the buildings have more than ", most_triangles, " triangles");
    }
    const auto first_vertex = std::uint32_t(mesh_.vertices.size());
    Box box;
    for (const Vec3& vertex : mesh.vertices) {
        box.add(vertex);
        mesh_.vertices.push_back(vertex);
    }
    solid.first_triangle = std::uint32_t(mesh_.triangles.size());
    for (const auto& [a, b, c] : mesh.triangles) {
        mesh_.triangles.push_back({first_vertex + a, first_vertex + b, first_vertex + c});
    }
    solid.end_triangle = std::uint32_t(mesh_.triangles.size());
    owners_.resize(solid.end_triangle, std::uint32_t(solids_.size()));
    solids_.push_back(solid);
    boxes_.push_back(box);
}

}  // namespace cesium_terrain
