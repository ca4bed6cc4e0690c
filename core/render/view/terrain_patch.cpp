#include "core/render/view/terrain_patch.hpp"

#include "core/render/ground_paint.hpp"

namespace cesium_terrain {
namespace {

constexpr int side = patch_cells + 1;
constexpr int texel_side = patch_texels + 1;
constexpr int texels_per_cell = patch_texels / patch_cells;
constexpr int rim_length = 4 * patch_cells;

/// The i-th vertex around the rim.
glm::ivec2 rim_place(int i) {
    const int along = i % patch_cells;
    const std::array<glm::ivec2, 4> places = {{{along, 0},
                                               {patch_cells, along},
                                               {patch_cells - along, patch_cells},
                                               {0, patch_cells - along}}};
    return places[i / patch_cells % 4];
}

/// Web Mercator stops short of the poles; a worldwide terrain is closed there at sea level.
void close_poles(const World& world, const SampleWindow& window, Grid<float>& heights_m) {
    constexpr double open_from_deg = 80;
    for (int y = 0; y < texel_side; ++y) {
        for (int x = 0; x < texel_side; ++x) {
            if (std::isnan(heights_m.at(x, y)) &&
                std::abs(raster_to_degrees(world, window.at(x, y)).y) > open_from_deg) {
                heights_m.at(x, y) = 0;
            }
        }
    }
}

/// The frame of a patch's samples at a latitude, taking the Earth for a sphere.
GroundFrame frame_of(const SampleWindow& window, double lat_deg) {
    const double north_m = window.step.y * 180 / patch_texels * radians_per_degree * earth_radius_m;
    return {{north_m * std::max(0.01, std::cos(lat_deg * radians_per_degree)), 0, 0, -north_m}};
}

Grid<float> find_shadow_tops(const Casters& casters, const World& world, const PatchShape& shape,
                             const Vec3& to_sun, float tallest_m) {
    const SampleWindow window = PatchShape::window_of(shape.key);
    const Vec2 middle = raster_to_graticule(window.at(patch_texels / 2.0, patch_texels / 2.0));
    Vec3 local = to_sun * world.graticule_axes(middle);
    local.z = std::max(local.z, 1e-3) / world.exaggeration();

    ShadowTops tops(patch_texels + receiver_multiple, patch_texels + receiver_multiple);
    tops.cover(shape.heights_m.view(), tallest_m);
    const glm::ivec2 first = glm::ivec2(shape.key.x, shape.key.y) * patch_texels;
    casters.raise_shadow_tops({{Vec2(0), window.step}, first, frame_of(window, middle.y)},
                              glm::normalize(local), tops);
    return std::move(tops.top_m);
}

}  // namespace

SampleWindow PatchShape::window_of(const TileKey& key) {
    const Vec2 step(1 / tiles_per_root(key.level));
    return {Vec2(key.x, key.y) * step * double(patch_texels), step, texel_side, texel_side};
}

Vec2 PatchShape::texel_of(std::uint32_t vertex) {
    const glm::ivec2 place = vertex < side * side ? glm::ivec2(vertex % side, vertex / side)
                                                  : rim_place(int(vertex) - side * side);
    return place * texels_per_cell;
}

std::span<const TriangleIndices> PatchShape::triangles() {
    static const std::vector<TriangleIndices> shared = [] {
        std::vector<TriangleIndices> list;
        for (std::uint32_t cell = 0; cell < patch_cells * patch_cells; ++cell) {
            const std::uint32_t north_west = cell / patch_cells * side + cell % patch_cells;
            list.push_back({north_west + side, north_west + side + 1, north_west + 1});
            list.push_back({north_west + side, north_west + 1, north_west});
        }
        for (int i = 0; i < rim_length; ++i) {
            const auto top = [](int k) {
                return std::uint32_t(rim_place(k).y * side + rim_place(k).x);
            };
            const auto bottom = [](int k) { return std::uint32_t(side * side + k % rim_length); };
            list.push_back({top(i), top(i + 1), bottom(i + 1)});
            list.push_back({top(i), bottom(i + 1), bottom(i)});
        }
        return list;
    }();
    return shared;
}

PatchShape::PatchShape(const Scene& scene, const World& world, const TileKey& tile)
    : key(tile), heights_m(texel_side, texel_side) {
    const SampleWindow window = window_of(key);
    scene.terrain->heights_on(window, heights_m.view());
    if (scene.is_worldwide) {
        close_poles(world, window, heights_m);
    }
    for (const float height_m : heights_m) {  // With the arguments in this order, NaN is ignored.
        lowest_m = std::min(lowest_m, height_m);
        highest_m = std::max(highest_m, height_m);
    }
    const double skirt_m =
        -2 * frame_of(window, 0).metres_per_pixel[1].y + 0.25 * (highest_m - lowest_m);
    for (std::uint32_t i = 0; has_ground() && i < side * side + rim_length; ++i) {
        const Vec2 texel = texel_of(i);
        const double height_m =
            heights_m.at(int(texel.x), int(texel.y)) - (i < side * side ? 0 : skirt_m);
        vertices.push_back(
            world.point({raster_to_degrees(world, window.at(texel.x, texel.y)), height_m}));
    }
}

PatchTexture::PatchTexture(const Scene& scene, const World& world, const PatchShape& shape,
                           const Vec3& to_sun, float tallest_m)
    : texels(Grid<Texel>::unfilled(texel_side, texel_side)) {
    const SampleWindow window = PatchShape::window_of(shape.key);
    const SourceWindow ground = scene.terrain->source_window(window);
    const Slopes slopes(ground, scene.look.normals, glm::ivec2(texel_side));
    const GroundPaint paint = paint_ground(scene, window, shape.heights_m.view());
    if (scene.look.shadows) {
        shadow_top_m = find_shadow_tops(scene.casters, world, shape, to_sun, tallest_m);
    }
    std::array<glm::dmat3, texel_side> meridian_axes{};
    for (int x = 0; x < texel_side; ++x) {
        meridian_axes[x] = world.graticule_axes({raster_to_graticule(window.at(x, 0)).x, 0});
    }
    for (int y = 0; y < texel_side; ++y) {
        const double lat_deg = raster_to_graticule(window.at(0, y)).y;
        const glm::dmat2 metres = frame_of(window, lat_deg).metres_per_pixel;
        const glm::dmat3 tilt = glm::transpose(axes_at(0, 0)) * axes_at(0, lat_deg);
        std::array<float, texel_side> slope_x;
        std::array<float, texel_side> slope_y;
        slopes.row({0, y}, slope_x, slope_y);
        for (int x = 0; x < texel_side; ++x) {
            Vec2 rise =
                Vec2(slope_x[x] / metres[0].x, slope_y[x] / metres[1].y) * world.exaggeration();
            rise = std::isnan(rise.x + rise.y) ? Vec2(0) : rise;
            const double sun_height = glm::dot(meridian_axes[x] * tilt[2], to_sun);
            const double under_top_m =
                scene.look.shadows ? shadow_top_m.at(x, y) - shape.heights_m.at(x, y) : 0;
            const double soft_m = std::max(1e-6, -1.5 * metres[1].y * sun_height);
            const double sunlit =
                sun_height > 0 ? std::max(0.0, 1 - std::max(0.0, under_top_m) / soft_m) : 0;
            const glm::vec3 normal = meridian_axes[x] * (tilt * glm::normalize(Vec3(-rise, 1)));
            texels.at(x, y) = {paint.colour[0].at(x, y),
                               paint.colour[1].at(x, y),
                               paint.colour[2].at(x, y),
                               paint.gloss.at(x, y),
                               normal.x,
                               normal.y,
                               normal.z,
                               float(sunlit)};
        }
    }
}

}  // namespace cesium_terrain
