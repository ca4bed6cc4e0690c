#include "core/city/grounding.hpp"

#include <algorithm>
#include <cmath>

#include "core/city/extrude.hpp"
#include "core/city/triangulate.hpp"

namespace cesium_terrain {
namespace {

/// Where the ground is asked for, for the plots of one batch.
struct Probes {
    std::vector<Vec2> places;
    std::vector<std::size_t> ends;  ///< Of each plot's.
    std::size_t first = 0;          ///< Among those of all batches.
};

void triangulate(const std::vector<Face>& faces, bool is_solid, Mesh& mesh) {
    const auto is_lost = [](const Ring& ring) {
        return std::any_of(ring.begin(), ring.end(),
                           [](const Vec3& p) { return !std::isfinite(p.x + p.y + p.z); });
    };
    mesh.vertices.clear();
    mesh.triangles.clear();
    for (const Face& face : faces) {
        if (std::none_of(face.begin(), face.end(), is_lost)) {
            add_triangles(face, is_solid ? main_axis(face) : 2, mesh);
        }
    }
}

/// The corners, and points along the longer walls.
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

GroundedBatch lay_out(const BuildingBatch& batch, double post_spacing, Probes& probes) {
    GroundedBatch laid;
    laid.plots.reserve(batch.buildings().size());
    std::vector<std::pair<std::size_t, std::size_t>> sizes;
    std::vector<Face> faces;
    Mesh own;
    Extruder extruder;
    for (const Building& building : batch.buildings()) {
        batch.get_faces(laid.plots.size(), faces);
        triangulate(faces, building.is_solid, own);
        GroundedBuilding& plot = laid.plots.emplace_back(
            GroundedBuilding{.building = &building, .height_m = building.height_m});
        std::for_each(own.vertices.begin(), own.vertices.end(),
                      [&](const Vec3& p) { plot.box.add(p); });
        if (building.is_solid) {
            probes.places.insert(probes.places.end(), own.vertices.begin(), own.vertices.end());
        } else if (!own.triangles.empty()) {
            plot.walls = extruder.count_walls(own);
            const double spacing =
                std::max(8 * post_spacing, glm::length(Vec2(plot.box.size())) / 64);
            for (const Face& face : faces) {
                probe_outline(face.front(), spacing, probes.places);
            }
        }
        probes.ends.push_back(probes.places.size());
        auto& [vertices, triangles] = laid.meshes;
        vertices.insert(vertices.end(), own.vertices.begin(), own.vertices.end());
        triangles.insert(triangles.end(), own.triangles.begin(), own.triangles.end());
        sizes.emplace_back(own.vertices.size(), own.triangles.size());
    }
    MeshView rest = laid.meshes;
    for (auto plot = laid.plots.begin(); const auto& [vertices, triangles] : sizes) {
        (plot++)->mesh = {rest.vertices.first(vertices), rest.triangles.first(triangles)};
        rest = {rest.vertices.subspan(vertices), rest.triangles.subspan(triangles)};
    }
    return laid;
}

}  // namespace

BoxTree tree_of(const std::vector<GroundedBuilding*>& plots, const Workers& workers) {
    std::vector<Box> boxes(plots.size());
    std::transform(plots.begin(), plots.end(), boxes.begin(),
                   [](const GroundedBuilding* plot) { return plot->box; });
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

std::vector<GroundedBatch> survey(std::span<const BuildingBatch> batches,
                                  const HeightField& terrain, const Workers& workers) {
    std::vector<GroundedBatch> laid(batches.size());
    std::vector<Probes> probes(batches.size());
    workers.for_each(batches.size(), [&](std::size_t i) {
        laid[i] = lay_out(batches[i], terrain.post_spacing(), probes[i]);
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
    const LargeVector<float> heights_m = terrain.heights_at(std::move(places), workers);

    workers.for_each(batches.size(), [&](std::size_t i) {
        const float* const own_m = heights_m.data() + probes[i].first;
        std::size_t probe = 0;
        for (auto end = probes[i].ends.begin(); GroundedBuilding & plot : laid[i].plots) {
            for (; probe < *end; ++probe) {
                // In this order, NaN changes neither.
                plot.lowest_ground_m = std::min<double>(plot.lowest_ground_m, own_m[probe]);
                plot.highest_ground_m = std::max<double>(plot.highest_ground_m, own_m[probe]);
            }
            if (plot.building->is_over_datum && plot.height_m) {
                *plot.height_m -= plot.lowest_ground_m;
            }
            ++end;
        }
    });
    return laid;
}

}  // namespace cesium_terrain
