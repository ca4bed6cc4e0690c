#include "core/render/map/map_tile.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/vectorize.hpp"
#include "core/light/terrain_shadows.hpp"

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

/// The lowest of the views' heights, and the highest plus `margin_m`.
VECTORIZED void height_range(std::span<const TopView> views, float margin_m, Grid<float>& lowest,
                             Grid<float>& highest) {
    for (int y = 0; y < map_tile_side; ++y) {
        float* low = lowest.row(y);
        float* high = highest.row(y);
        for (const TopView& view : views) {
            const float* heights = MapTile::inner(view.heights_m).row(y);
#pragma omp simd
            for (int x = 0; x < map_tile_side; ++x) {
                low[x] = heights[x] < low[x] ? heights[x] : low[x];
                high[x] = heights[x] + margin_m > high[x] ? heights[x] + margin_m : high[x];
            }
        }
    }
}

VECTORIZED void darken(GridView<const float> heights_m, const Grid<float>& shadow_top_m,
                       float softness_m, Grid<float>& sunlit) {
    const float per_metre = 1 / std::max(softness_m, 1e-20F);
    for (int y = 0; y < map_tile_side; ++y) {
        const float* height = heights_m.row(y);
        const float* top = shadow_top_m.row(y);
        float* lit = sunlit.row(y);
#pragma omp simd
        for (int x = 0; x < map_tile_side; ++x) {
            const float open = std::max(0.0F, 1 - (top[x] - height[x]) * per_metre);
            lit[x] = open < lit[x] ? open : lit[x];
        }
    }
}

}  // namespace

MapTile::MapTile(const Scene& scene, const HeightPyramid& pyramid, const SampleWindow& grid,
                 glm::ivec2 first)
    : scene_(scene),
      pyramid_(pyramid),
      grid_(grid),
      first_(first),
      padded_(grid.part(first.x - 1, first.y - 1, map_tile_side + 2, map_tile_side + 2)),
      frames_(*scene.geometry, window()),
      ground_(scene.terrain->source_window(padded_)) {}

Grid<float> MapTile::ground_m() const {
    auto heights_m = Grid<float>::unfilled(padded_.width, padded_.height);
    resample_heights(ground_, heights_m.view());
    return heights_m;
}

Slopes MapTile::ground_slopes() const {
    return {ground_, scene_.look.normals, {padded_.width, padded_.height}};
}

TopView MapTile::top_view(Grid<float> ground_m, Vec2 shift) const {
    TopView view{shift, std::move(ground_m), {}};
    const Vec3 origin(padded_.at(shift.x, shift.y), 0);
    const Vec3 to_samples(1.0 / padded_.step, 1);
    const Box area{Vec3(padded_.at(-1, -1), 0), Vec3(padded_.at(padded_.width, padded_.height), 0)};
    const auto draw = [&](const SolidPiece& piece) {
        const Solid& solid = piece.solid;
        if (!view.has_buildings()) {
            view.triangles = {padded_.width, padded_.height, no_triangle};
        }
        for (std::uint32_t t = piece.first_triangle;
             t < std::min(piece.end_triangle, solid.end_of_roof); ++t) {
            ScreenTriangle corners = scene_.buildings.mesh().corners(t);
            for (Vec3& corner : corners) {
                corner = (corner - origin) * to_samples;
            }
            rasterize(corners, t, solid.sides, {view.heights_m.view(), view.triangles.view()});
        }
    };
    scene_.buildings.search([&](const Box& box) { return box.overlaps_in_plan(area); }, draw);
    return view;
}

glm::vec2 MapTile::slope_of(std::uint32_t triangle) const {
    const auto [a, b, c] = scene_.buildings.mesh().corners(triangle);
    const Vec3 normal = glm::cross(b - a, c - a);
    return normal.z != 0 ? -Vec2(normal) / normal.z * grid_.step : Vec2(0);
}

Vec3 MapTile::shadow_direction(const Sun& sun) const {
    // A tile that the dawn crosses has daylight even if its centre has none.
    constexpr double lowest_deg = 0.05;
    SkyAngles angles = SkyAngles::of(sun.seen_from(frames_.centre().axes));
    angles.altitude_deg = std::max(angles.altitude_deg, lowest_deg);
    return angles.direction();
}

/// Returns whether it is day anywhere.
bool MapTile::mark_night(const Sun& sun, std::span<Grid<float>> sunlit) const {
    const Grid<glm::vec4> suns = frames_.sun_at_nodes(sun);
    const auto days =
        std::count_if(suns.begin(), suns.end(), [](const glm::vec4& s) { return s.z > 0; });
    VectorBatch to_sun;
    for (int y = 0; days < int(suns.size()) && y < map_tile_side; ++y) {
        FrameField::sun_along(suns, y, to_sun);
        for (Grid<float>& lit : sunlit) {
            std::transform(to_sun[2].begin(), to_sun[2].end(), lit.row(y), lit.row(y),
                           [](float up, float was) { return up > 0 ? was : 0; });
        }
    }
    return days > 0;
}

void MapTile::shade_by_terrain(const Sun& sun, std::span<const TopView> views, float softness,
                               std::span<Grid<float>> sunlit) const {
    if (!mark_night(sun, sunlit)) {
        return;
    }
    const Vec3 to_sun = shadow_direction(sun);
    const double rise = to_sun.z / std::max(1e-3, glm::length(Vec2(to_sun)));
    const auto softness_m = float(softness * frames_.centre().pixel_size_m() * rise);
    Grid<float> shadow_top_m(map_tile_side, map_tile_side, 1e9F);
    Grid<float> enough_m(map_tile_side, map_tile_side, -infinity);
    height_range(views, softness_m, shadow_top_m, enough_m);
    cast_terrain_shadows(pyramid_,
                         {grid_, first_, frames_.centre(), to_sun, std::as_const(enough_m).view()},
                         shadow_top_m.view());
    for (std::size_t i = 0; i < views.size(); ++i) {
        darken(inner(views[i].heights_m), shadow_top_m, softness_m, sunlit[i]);
    }
}

bool MapTile::shade_by_buildings(const Sun& sun, const TopView& view, Grid<float>& sunlit) {
    static const Grid<float> columns = sample_offsets(0);
    static const Grid<float> rows = sample_offsets(1);
    const glm::dmat3 metres_per_pixel(frames_.centre().scaled(1.0 / grid_.step).metres_per_pixel);
    const Vec3 centre(
        window().at(map_tile_side / 2.0 + view.shift.x, map_tile_side / 2.0 + view.shift.y), 0);
    return solid_shadows_.cast(
        scene_.buildings, SunSpace::facing(shadow_direction(sun), metres_per_pixel, centre),
        {columns.view(), rows.view(), inner(view.heights_m), Vec3(grid_.step, 1)}, sunlit.view());
}

Grid<float> MapTile::sunlit(const Sun& sun, const TopView& view) {
    Grid<float> lit(map_tile_side, map_tile_side, 1);
    shade_by_terrain(sun, {&view, 1}, 0, {&lit, 1});
    shade_by_buildings(sun, view, lit);
    return lit;
}

}  // namespace cesium_terrain
