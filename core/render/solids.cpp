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

Solids Solids::with_vertices(std::vector<Vec3> vertices, bool is_mirrored,
                             const Workers& workers) const {
    Solids moved;
    moved.mesh_ = {std::move(vertices), mesh_.triangles};
    moved.owners_ = owners_;
    moved.solids_ = solids_;
    moved.boxes_.resize(boxes_.size());
    moved.normals_.resize(owners_.size());
    workers.for_each(solids_.size(), [&](std::size_t i) {
        for (std::uint32_t t = solids_[i].first_triangle; t < solids_[i].end_triangle; ++t) {
            if (is_mirrored) {
                std::swap(moved.mesh_.triangles[t][1], moved.mesh_.triangles[t][2]);
            }
            const auto [a, b, c] = moved.mesh_.corners(t);
            moved.normals_[t] = glm::normalize(glm::cross(b - a, c - a));
            for (const Vec3& corner : {a, b, c}) {
                moved.boxes_[i].add(corner);
            }
        }
    });
    moved.finish(workers);
    return moved;
}

void Solids::finish(const Workers& workers) {
    constexpr std::uint32_t piece_triangles = 128;
    std::vector<Box> boxes;
    boxes.reserve(boxes_.size());
    piece_starts_.clear();
    for (const Solid& solid : solids_) {
        const bool is_whole = solid.end_triangle - solid.first_triangle <= piece_triangles;
        for (std::uint32_t first = solid.first_triangle; first < solid.end_triangle;
             first += piece_triangles) {
            piece_starts_.push_back(first);
            Box& box = boxes.emplace_back(is_whole ? box_of(solid) : Box());
            for (auto t = first;
                 !is_whole && t < std::min(first + piece_triangles, solid.end_triangle); ++t) {
                for (const Vec3& corner : mesh_.corners(t)) {
                    box.add(corner);
                }
            }
        }
    }
    piece_starts_.push_back(std::uint32_t(owners_.size()));
    tree_ = BoxTree(boxes, workers);
}

void Solids::add(const Mesh& mesh, Solid solid, std::size_t roof_triangles) {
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
    solid.end_of_roof =
        solid.first_triangle + std::uint32_t(std::min(roof_triangles, mesh.triangles.size()));
    owners_.resize(solid.end_triangle, std::uint32_t(solids_.size()));
    solids_.push_back(solid);
    boxes_.push_back(box);
}

}  // namespace cesium_terrain
