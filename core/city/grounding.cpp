#include "core/city/grounding.hpp"

#include "core/city/extrude.hpp"
#include "core/city/triangulate.hpp"

namespace cesium_terrain {
namespace {

/// Where the ground is asked for, for the buildings of one batch.
struct Probes {
    std::vector<Vec2> places;
    std::vector<std::size_t> ends;  ///< Where each building's places end.
    std::size_t first = 0;          ///< Where this batch's begin among those of all batches.
};

void triangulate(const std::vector<Face>& faces, bool is_solid, Mesh& mesh) {
    const auto is_lost = [](const Ring& ring) {
        return std::ranges::any_of(ring,
                                   [](const Vec3& p) { return !std::isfinite(p.x + p.y + p.z); });
    };
    mesh.vertices.clear();
    mesh.triangles.clear();
    for (const Face& face : faces) {
        if (std::ranges::none_of(face, is_lost)) {
            add_triangles(face, is_solid ? main_axis(face) : 2, mesh);
        }
    }
}

/// Adds a ring's corners, and points along its longer walls.
void probe_outline(const Ring& ring, double spacing, std::vector<Vec2>& places) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
        const Vec2 from = ring[i];
        const Vec2 to = ring[i + 1 < ring.size() ? i + 1 : 0];
        const int pieces =
            from == to ? 0 : int(std::min(999.0, glm::distance(from, to) / spacing)) + 1;
        for (int piece = 0; piece < pieces && pieces < 1000; ++piece) {
            places.push_back(piece == 0 ? from : glm::mix(from, to, double(piece) / pieces));
        }
    }
}

GroundedBatch triangulate_batch(const BuildingBatch& batch, double post_spacing, Probes& probes) {
    GroundedBatch result;
    result.buildings.reserve(batch.buildings().size());
    std::vector<std::pair<std::size_t, std::size_t>> sizes;
    std::vector<Face> faces;
    Mesh own;
    Extruder extruder;
    for (const Building& building : batch.buildings()) {
        batch.get_faces(result.buildings.size(), faces);
        triangulate(faces, building.is_solid, own);
        GroundedBuilding& grounded = result.buildings.emplace_back(
            GroundedBuilding{.building = &building, .height_m = building.height_m});
        std::ranges::for_each(own.vertices, [&](const Vec3& p) { grounded.box.add(p); });
        if (building.is_solid) {
            probes.places.insert(probes.places.end(), own.vertices.begin(), own.vertices.end());
        } else if (!own.triangles.empty()) {
            grounded.walls = extruder.count_walls(own);
            const double spacing =
                std::max(8 * post_spacing, glm::length(Vec2(grounded.box.size())) / 64);
            for (const Face& face : faces) {
                probe_outline(face.front(), spacing, probes.places);
            }
        }
        probes.ends.push_back(probes.places.size());
        auto& [vertices, triangles] = result.meshes;
        vertices.insert(vertices.end(), own.vertices.begin(), own.vertices.end());
        triangles.insert(triangles.end(), own.triangles.begin(), own.triangles.end());
        sizes.emplace_back(own.vertices.size(), own.triangles.size());
    }
    MeshView rest = result.meshes;
    for (auto grounded = result.buildings.begin(); const auto& [vertices, triangles] : sizes) {
        (grounded++)->mesh = {rest.vertices.first(vertices), rest.triangles.first(triangles)};
        rest = {rest.vertices.subspan(vertices), rest.triangles.subspan(triangles)};
    }
    return result;
}

}  // namespace

BoxTree tree_of(const std::vector<GroundedBuilding*>& buildings, const Workers& workers) {
    std::vector<Box> boxes(buildings.size());
    std::ranges::transform(buildings, boxes.begin(),
                           [](const GroundedBuilding* grounded) { return grounded->box; });
    return {boxes, workers};
}

bool covers(MeshView mesh, Vec2 point) {
    for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
        const auto [a, b, c] = mesh.corners(t);
        if (twice_area(a, b, point) >= 0 && twice_area(b, c, point) >= 0 &&
            twice_area(c, a, point) >= 0) {
            return true;
        }
    }
    return false;
}

std::vector<GroundedBatch> find_ground(std::span<const BuildingBatch> batches,
                                       const HeightField& terrain, const Workers& workers) {
    std::vector<GroundedBatch> result(batches.size());
    std::vector<Probes> probes(batches.size());
    workers.for_each(batches.size(), [&](std::size_t i) {
        result[i] = triangulate_batch(batches[i], terrain.post_spacing(), probes[i]);
    });

    // All at once, so that the terrain is read once whatever the buildings' order.
    std::size_t count = 0;
    for (Probes& own : probes) {
        own.first = std::exchange(count, count + own.places.size());
    }
    LargeVector<Vec2> places(count);
    workers.for_each(batches.size(), [&](std::size_t i) {
        std::copy(probes[i].places.begin(), probes[i].places.end(),
                  places.data() + probes[i].first);
    });
    const LargeVector<double> heights_m = terrain.precise_heights_at(std::move(places), workers);

    workers.for_each(batches.size(), [&](std::size_t i) {
        const double* const own_m = heights_m.data() + probes[i].first;
        std::size_t probe = 0;
        for (auto end = probes[i].ends.begin(); GroundedBuilding & grounded : result[i].buildings) {
            for (; probe < *end; ++probe) {
                // With the arguments in this order, a NaN height is ignored.
                grounded.lowest_ground_m = std::min(grounded.lowest_ground_m, own_m[probe]);
                grounded.highest_ground_m = std::max(grounded.highest_ground_m, own_m[probe]);
            }
            if (grounded.building->is_over_datum && grounded.height_m) {
                *grounded.height_m -= grounded.lowest_ground_m;
            }
            ++end;
        }
    });
    return result;
}

}  // namespace cesium_terrain
