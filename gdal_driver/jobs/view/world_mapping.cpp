#include "gdal_driver/jobs/view/world_mapping.hpp"

#include "core/render/view/terrain_patch.hpp"

namespace cesium_terrain {
namespace {

/// Moves points of a scene into the world through PROJ.
class ExactMapping {
public:
    ExactMapping(const MapGrid& grid, const World& world)
        : to_degrees_(grid, coordinates_of(crs_from_epsg(4326))), world_(world) {}

    void apply(std::span<Vec3> points, const Workers& workers) const {
        workers.for_each_run(points, [this](std::span<Vec3> run) {
            to_degrees_.apply(run);
            std::ranges::transform(run, run.begin(),
                                   [this](const Vec3& p) { return world_.point(p); });
        });
    }

private:
    SharedMapping to_degrees_;
    const World& world_;
};

/// Moves only the nodes of a lattice exactly, and blends between them.
void apply_by_nodes(const ExactMapping& exact, const SampleWindow& nodes, std::span<Vec3> points,
                    const Workers& workers) {
    std::array<Grid<Vec3>, 2> at_height_m;
    for (int height_m = 0; Grid<Vec3> & grid : at_height_m) {
        grid = Grid<Vec3>::unfilled(nodes.width, nodes.height);
        for (int y = 0; y < nodes.height; ++y) {
            for (int x = 0; x < nodes.width; ++x) {
                grid.at(x, y) = {nodes.at(x, y), height_m};
            }
        }
        exact.apply({grid.data(), grid.size()}, workers);
        ++height_m;
    }
    workers.for_each_run(points, [&](std::span<Vec3> run) {
        for (Vec3& point : run) {
            const Vec2 place = (Vec2(point) - nodes.origin) / nodes.step;
            // A corner that no triangle uses may lie outside.
            const glm::ivec2 cell(
                glm::clamp(place, Vec2(0), Vec2(nodes.width, nodes.height) - 2.0));
            const Vec2 share = place - Vec2(cell);
            const auto blend = [&](const Grid<Vec3>& grid) {
                const auto along = [&](const Vec3* node) {
                    return glm::mix(node[0], node[1], share.x);
                };
                return glm::mix(along(&grid.at(cell.x, cell.y)),
                                along(&grid.at(cell.x, cell.y + 1)), share.y);
            };
            const Vec3 ground = blend(at_height_m[0]);
            point = ground + (blend(at_height_m[1]) - ground) * point.z;
        }
    });
}

/// The buildings that are at most `reach` from a place without ground, as far as a glance tells.
std::vector<const Solid*> near_the_grounds_edge(const LoadedScene& loaded, double reach) {
    constexpr int side = 128;
    const Solids& buildings = loaded.scene.solids;
    const Box all = buildings.bounds();
    const SampleWindow window{Vec2(all.low) - reach, (Vec2(all.size()) + 2 * reach) / (side - 1.0),
                              side, side};
    const Grid<float> ground_m = loaded.ground_m(window);
    const auto is_gap = [](float height_m) { return std::isnan(height_m); };
    std::vector<const Solid*> near;
    if (std::ranges::none_of(ground_m, is_gap)) {
        return near;
    }
    const auto sample_at = [&](Vec2 place) {
        return glm::ivec2(glm::clamp((place - window.origin) / window.step, 0.0, side - 1.0));
    };
    for (const Solid& solid : buildings.all()) {
        const glm::ivec2 first = sample_at(Vec2(buildings.box_of(solid).low) - reach);
        const glm::ivec2 last = sample_at(Vec2(buildings.box_of(solid).high) + reach + window.step);
        for (int y = first.y; y <= last.y; ++y) {
            if (std::any_of(ground_m.row(y) + first.x, ground_m.row(y) + last.x + 1, is_gap)) {
                near.push_back(&solid);
                break;
            }
        }
    }
    return near;
}

/// A prism that is lifted off the ground ends with the triangles of its floor.
bool has_foundation(const Solids& solids, const Solid& solid) {
    if (solid.sides != Sides::front || solid.is_tree() ||
        solid.first_triangle == solid.end_triangle) {
        return false;
    }
    const auto [a, b, c] = solids.mesh().corners(solid.end_triangle - 1);
    return a.z != b.z || b.z != c.z;
}

using VertexPair = std::array<std::uint32_t, 2>;

/// A probe about every two metres.
SampleWindow probes_over(const Box& box, double pixel_m) {
    const glm::ivec2 count = glm::clamp(Vec2(box.size()) * pixel_m / 2.0 + 2.0, 3.0, 8.0);
    return {box.low, Vec2(box.size()) / Vec2(count - 1), count.x, count.y};
}

/// Cuts one building off at the lowest of the ground under it. Returns the cut edges if it
/// overhangs.
std::vector<VertexPair> cut_foundation(const Solids& buildings, const Solid& solid,
                                       std::span<const float> ground_m, std::span<Vec3> vertices) {
    float probed_m = no_value;  // With a double, GCC 12 for ARM crashes on such a loop.
    bool overhangs = false;
    for (const float probe_m : ground_m) {
        probed_m = std::fmin(probed_m, probe_m);
        overhangs = overhangs || std::isnan(probe_m);
    }
    double lowest_m = probed_m;
    // The probes may have missed the little ground that it stands on.
    if (overhangs && has_foundation(buildings, solid)) {
        lowest_m = std::fmax(lowest_m, buildings.box_of(solid).low.z + foundation_m);
    }
    std::vector<VertexPair> feet;
    for (const TriangleIndices& triangle : buildings.mesh_of(solid).triangles) {
        TriangleIndices cut{};
        int count = 0;
        for (const std::uint32_t corner : triangle) {
            if (vertices[corner].z <= lowest_m) {
                vertices[corner].z = lowest_m;
                cut[count++] = corner;
            }
        }
        if (overhangs && count == 2) {
            feet.push_back({cut[0], cut[1]});
        }
    }
    return feet;
}

/// Where the ground ends, nothing hides what is under it, so buildings there are cut off at their
/// lowest ground. `vertices` are those of the scene's buildings, still in its pixels. Returns the
/// cut edges of those that overhang.
std::vector<VertexPair> cut_foundations(const LoadedScene& loaded, double pixel_m,
                                        std::span<Vec3> vertices, const Workers& workers) {
    constexpr double seen_under_m = 500;
    const Solids& buildings = loaded.scene.solids;
    const std::vector<const Solid*> near = near_the_grounds_edge(loaded, seen_under_m / pixel_m);
    const auto window_of = [&](std::size_t i) {
        return probes_over(buildings.box_of(*near[i]), pixel_m);
    };
    std::vector<std::size_t> starts(near.size() + 1);
    for (std::size_t i = 0; i < near.size(); ++i) {
        const SampleWindow window = window_of(i);
        starts[i + 1] = starts[i] + std::size_t(window.width) * window.height;
    }
    LargeVector<Vec2> probes(starts.back());
    workers.for_each(near.size(), [&](std::size_t i) {
        std::ranges::copy(window_of(i).places(), &probes[starts[i]]);
    });
    const LargeVector<float> ground_m =
        loaded.scene.terrain->heights_at(std::move(probes), workers);
    std::vector<std::vector<VertexPair>> feet(near.size());
    workers.for_each(near.size(), [&](std::size_t i) {
        feet[i] = cut_foundation(buildings, *near[i],
                                 std::span(ground_m).subspan(starts[i], starts[i + 1] - starts[i]),
                                 vertices);
    });
    std::vector<VertexPair> all;
    for (const std::vector<VertexPair>& own : feet) {
        all.insert(all.end(), own.begin(), own.end());
    }
    return all;
}

}  // namespace

Segments move_buildings_to_world(LoadedScene& loaded, const World& world, const Workers& workers) {
    Solids& buildings = loaded.scene.solids;
    const GroundFrame frame = loaded.centre();
    // Over this distance, the Earth's curve is a tenth of a millimetre off a straight line.
    constexpr double node_spacing_m = 70;
    const double step = node_spacing_m / frame.pixel_size_m();
    const Box box = buildings.bounds();
    const Vec2 nodes = glm::floor(Vec2(box.size()) / step) + 2.0;

    const ExactMapping exact(loaded.grid, world);
    std::vector<VertexPair> feet;
    const auto move = [&](std::span<Vec3> vertices) {
        if (!vertices.empty()) {
            feet = cut_foundations(loaded, frame.pixel_size_m(), vertices, workers);
        }
        if (!vertices.empty() && 8 * nodes.x * nodes.y < double(vertices.size())) {
            apply_by_nodes(exact, {box.low, Vec2(step), int(nodes.x), int(nodes.y)}, vertices,
                           workers);
        } else {
            exact.apply(vertices, workers);
        }
    };
    buildings.move_to_metres(move, glm::determinant(frame.metres_per_pixel) < 0, workers);
    Segments footings(feet.size());
    std::ranges::transform(feet, footings.begin(), [&](const VertexPair& ends) {
        return std::array{buildings.mesh().vertices[ends[0]], buildings.mesh().vertices[ends[1]]};
    });
    return footings;
}

MapGrid graticule_grid(const World& world) {
    MapGrid grid = level_grid(Tiling(), 0, patch_texels);
    if (world.pole() != 0) {
        grid.crs = crs_from_user(concat("+proj=ob_tran +o_proj=eqc +o_lat_p=0 +o_lon_p=",
                                        world.pole() > 0 ? 0 : 180, " +datum=WGS84"));
        for (double& degrees : grid.transform) {
            degrees *= radians_per_degree * Ellipsoid().equatorial_radius_m;
        }
    }
    return grid;
}

}  // namespace cesium_terrain
