#include "core/render/map/map_tile.hpp"

namespace cesium_terrain {
namespace {

/// Each sample's column (axis 0) or row (axis 1), from the tile's centre.
Grid<float> sample_offsets(int axis) {
    Grid<float> offsets(map_tile_side, map_tile_side);
    for (int y = 0; y < map_tile_side; ++y) {
        for (int x = 0; x < map_tile_side; ++x) {
            offsets.at(x, y) = float(axis == 0 ? x : y) - map_tile_side / 2.0F;
        }
    }
    return offsets;
}

}  // namespace

TopView top_view_of(const Solids& solids, const SampleWindow& window, Grid<float> ground_m,
                    Vec2 shift, bool with_trees) {
    TopView view{shift, std::move(ground_m), {}};
    const Vec3 origin(window.at(shift.x, shift.y), 0);
    const Vec3 to_samples(1.0 / window.step, 1);
    const Box area{Vec3(window.at(-1, -1), 0), Vec3(window.at(window.width, window.height), 0)};
    const auto draw = [&](const SolidPiece& piece) {
        const Solid& solid = piece.solid;
        if (solid.is_tree() && !with_trees) {
            return;
        }
        if (!view.has_buildings()) {
            view.triangles = {window.width, window.height, no_triangle};
        }
        for (std::uint32_t t = piece.first_triangle;
             t < std::min(piece.end_triangle, solid.end_of_roof); ++t) {
            ScreenTriangle corners = solids.mesh().corners(t);
            for (Vec3& corner : corners) {
                corner = (corner - origin) * to_samples;
            }
            rasterize(corners, t, solid.sides, {view.heights_m.view(), view.triangles.view()});
        }
    };
    solids.search([&](const Box& box) { return box.overlaps_in_plan(area); }, draw);
    return view;
}

MapTile::MapTile(const Scene& scene, const Look& look, const SampleWindow& grid, glm::ivec2 first)
    : scene_(scene),
      look_(look),
      padded_(grid.part(first.x - 1, first.y - 1, map_tile_side + 2, map_tile_side + 2)),
      frames_(*scene.geometry, window()),
      grid_{grid, first, frames_.centre()},
      ground_(scene.terrain->source_window(padded_)) {}

Grid<float> MapTile::ground_m() const {
    auto heights_m = Grid<float>::unfilled(padded_.width, padded_.height);
    resample_heights(ground_, heights_m.view());
    return heights_m;
}

Slopes MapTile::ground_slopes() const {
    return {ground_, look_.normals, {padded_.width, padded_.height}};
}

glm::vec2 MapTile::slope_of(std::uint32_t triangle) const {
    const auto [a, b, c] = scene_.solids.mesh().corners(triangle);
    const Vec3 normal = glm::cross(b - a, c - a);
    return normal.z != 0 ? -Vec2(normal) / normal.z * padded_.step : Vec2(0);
}

LightRay MapTile::shadow_ray(const Sun& sun) const {
    // A tile that the dawn crosses has daylight even if its centre has none.
    constexpr double lowest_deg = 0.05;
    SkyAngles angles = SkyAngles::of(sun.seen_from(frames_.centre().axes));
    angles.altitude_deg = std::max(angles.altitude_deg, lowest_deg);
    return {angles.direction(), sun.in_leaf()};
}

bool MapTile::mark_night(const Sun& sun, Grid<float>& light) const {
    const Grid<glm::vec4> suns = frames_.sun_at_nodes(sun);
    const auto days = std::ranges::count_if(suns, [](const glm::vec4& s) { return s.z > 0; });
    VectorBatch to_sun;
    for (int y = 0; days < int(suns.size()) && y < map_tile_side; ++y) {
        FrameField::sun_along(suns, y, to_sun);
        std::transform(to_sun[2].begin(), to_sun[2].end(), light.row(y), light.row(y),
                       [](float up, float share) { return up > 0 ? share : 0; });
    }
    return days > 0;
}

Receivers MapTile::receivers(const TopView& view) const {
    static const Grid<float> columns = sample_offsets(0);
    static const Grid<float> rows = sample_offsets(1);
    const Vec2 centre = view.shift + map_tile_side / 2.0;
    return {.x = columns.view(),
            .y = rows.view(),
            .z = inner(view.heights_m),
            .origin = {window().at(centre.x, centre.y), 0},
            .unit = {padded_.step, 1},
            .metres_per_unit = metres_per_unit(),
            .grid = view.shift == Vec2(0) ? &grid_ : nullptr};
}

Grid<float> MapTile::sunlit(const Sun& sun, const TopView& view) const {
    Grid<float> light(map_tile_side, map_tile_side, 1);
    if (mark_night(sun, light)) {
        scene_.casters.attenuate(receivers(view), shadow_ray(sun), light.view());
    }
    return light;
}

}  // namespace cesium_terrain
