#include "core/city/solids.hpp"

#include "core/base/error.hpp"

namespace cesium_terrain {

std::vector<Solids::Counts> Solids::make_room(std::vector<Counts> groups) {
    constexpr std::size_t most_triangles = 500'000'000;
    Counts end{solids_.size(), mesh_.vertices.size(), mesh_.triangles.size()};
    for (Counts& group : groups) {
        group = std::exchange(end, {end.solids + group.solids, end.vertices + group.vertices,
                                    end.triangles + group.triangles});
    }
    if (end.triangles > most_triangles) {
        throw Error("the buildings have more than ", most_triangles, " triangles");
    }
    mesh_.vertices.resize(end.vertices);
    mesh_.triangles.resize(end.triangles);
    owners_.resize(end.triangles);
    solids_.resize(end.solids);
    boxes_.resize(end.solids);
    return groups;
}

void Solids::put(Counts& place, MeshView mesh, Solid solid, std::size_t roof_triangles) {
    assert(place.solids < solids_.size());
    assert(place.triangles + mesh.triangles.size() <= owners_.size());
    const auto first_vertex = std::uint32_t(place.vertices);
    Box box;
    for (const Vec3& vertex : mesh.vertices) {
        box.add(vertex);
        mesh_.vertices[place.vertices++] = vertex;
    }
    solid.first_triangle = std::uint32_t(place.triangles);
    for (const auto& [a, b, c] : mesh.triangles) {
        owners_[place.triangles] = std::uint32_t(place.solids);
        mesh_.triangles[place.triangles++] = {first_vertex + a, first_vertex + b, first_vertex + c};
    }
    solid.end_triangle = std::uint32_t(place.triangles);
    solid.end_of_roof =
        solid.first_triangle + std::uint32_t(std::min(roof_triangles, mesh.triangles.size()));
    boxes_[place.solids] = box;
    solids_[place.solids++] = solid;
}

void Solids::add(std::span<const LooseSolid> loose, const Workers& workers) {
    std::vector<Counts> room(loose.size());
    std::ranges::transform(loose, room.begin(), [](const LooseSolid& own) {
        return Counts{1, own.vertices.size(), own.triangles.size()};
    });
    room = make_room(std::move(room));
    workers.for_each(loose.size(), [&](std::size_t i) {
        put(room[i], {loose[i].vertices, loose[i].triangles}, loose[i].solid,
            loose[i].roof_triangles);
    });
}

Solids Solids::subset(const std::function<bool(const Solid&)>& test, const Workers& workers) const {
    Solids chosen;
    std::vector<TriangleIndices> triangles;
    for (const Solid& solid : solids_) {
        if (solid.first_triangle == solid.end_triangle || !test(solid)) {
            continue;
        }
        std::uint32_t first = UINT32_MAX;
        std::uint32_t last = 0;
        for (const auto& [a, b, c] : mesh_of(solid).triangles) {
            first = std::min({first, a, b, c});
            last = std::max({last, a, b, c});
        }
        triangles.clear();
        for (const auto& [a, b, c] : mesh_of(solid).triangles) {
            triangles.push_back({a - first, b - first, c - first});
        }
        const auto vertices = std::span(mesh_.vertices).subspan(first, last + 1 - first);
        chosen.put(chosen.make_room({{1, vertices.size(), triangles.size()}}).front(),
                   {vertices, triangles}, solid, solid.end_of_roof - solid.first_triangle);
    }
    chosen.finish(workers);
    return chosen;
}

void Solids::rescale(Vec2 factor, Vec2 shift, const Workers& workers) {
    const auto move = [&](Vec3& point) { point = Vec3(Vec2(point) * factor + shift, point.z); };
    std::ranges::for_each(mesh_.vertices, move);
    for (Box& box : boxes_) {
        move(box.low);
        move(box.high);
    }
    finish(workers);
}

void Solids::move_to_metres(const std::function<void(std::span<Vec3>)>& move, bool is_mirrored,
                            const Workers& workers) {
    move(mesh_.vertices);
    normals_.resize(owners_.size());
    workers.for_each(solids_.size(), [&](std::size_t i) {
        Box box;
        for (std::uint32_t t = solids_[i].first_triangle; t < solids_[i].end_triangle; ++t) {
            if (is_mirrored) {
                std::swap(mesh_.triangles[t][1], mesh_.triangles[t][2]);
            }
            const auto [a, b, c] = mesh_.corners(t);
            normals_[t] = glm::normalize(glm::cross(b - a, c - a));
            for (const Vec3& corner : {a, b, c}) {
                box.add(corner);
            }
        }
        boxes_[i] = box;
    });
    finish(workers);
}

void Solids::finish(const Workers& workers) {
    constexpr std::uint32_t piece_triangles = 128;
    LargeVector<Box> boxes;
    boxes.reserve(boxes_.size());
    piece_starts_.clear();
    piece_starts_.reserve(boxes_.size() + 1);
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

}  // namespace cesium_terrain
