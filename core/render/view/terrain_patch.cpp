#include "core/render/view/terrain_patch.hpp"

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

std::vector<TriangleIndices> grid_and_skirt(int step) {
    std::vector<TriangleIndices> list;
    for (int y = 0; y < patch_cells; y += step) {
        for (int x = 0; x < patch_cells; x += step) {
            const std::uint32_t north_west = y * side + x;
            const std::uint32_t south_west = north_west + step * side;
            list.push_back({south_west, south_west + step, north_west + step});
            list.push_back({south_west, north_west + step, north_west});
        }
    }
    for (int i = 0; i < rim_length; i += step) {
        const auto top = [](int k) {
            return std::uint32_t(rim_place(k).y * side + rim_place(k).x);
        };
        const auto bottom = [](int k) { return std::uint32_t(side * side + k % rim_length); };
        list.push_back({top(i), top(i + step), bottom(i + step)});
        list.push_back({top(i), bottom(i + step), bottom(i)});
    }
    return list;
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

/// The last place with ground on the way from one texel to another, and its height.
Vec3 end_of_ground(const SourceWindow& ground, Vec3 inside, Vec2 outside) {
    for (int halving = 0; halving < 14; ++halving) {
        const Vec2 middle = (Vec2(inside) + outside) / 2.0;
        const float height_m = height_between(ground.bands.front(), place_in_posts(ground, middle));
        if (std::isnan(height_m)) {
            outside = middle;
        } else {
            inside = {middle, height_m};
        }
    }
    return inside;
}

}  // namespace

GroundFrame patch_frame(const SampleWindow& window, double lat_deg) {
    const double north_m = window.step.y * 180 / patch_texels * radians_per_degree * earth_radius_m;
    return {{north_m * std::max(0.01, std::cos(lat_deg * radians_per_degree)), 0, 0, -north_m}};
}

SampleWindow PatchShape::window_of(const TileKey& key) {
    const Vec2 step(1 / tiles_per_root(key.level));
    return {Vec2(key.x, key.y) * step * double(patch_texels), step, texel_side, texel_side};
}

Vec2 PatchShape::texel_of(std::uint32_t vertex) const {
    if (vertex >= side * side + rim_length) {
        return cut_texels[vertex - side * side - rim_length];
    }
    const glm::ivec2 place = vertex < side * side ? glm::ivec2(vertex % side, vertex / side)
                                                  : rim_place(int(vertex) - side * side);
    return place * texels_per_cell;
}

std::span<const TriangleIndices> PatchShape::triangles(int coarseness) {
    static const std::array lists{grid_and_skirt(1), grid_and_skirt(2), grid_and_skirt(4),
                                  grid_and_skirt(8)};
    static_assert(lists.size() == coarsest + 1);
    return lists[coarseness];
}

double PatchShape::error_m(int coarseness) const {
    const int step = 1 << coarseness;
    double most_m2 = 0;
    for (int y = 0; y < side; y += step / 2) {
        for (int x = 0; x < side; x += step / 2) {
            // A vertex that this step drops lies halfway along an edge or a diagonal that stays.
            const int apart = y % step * side - x % step;
            const Vec3* own = &vertices[y * side + x];
            const Vec3 off = (own[apart] + own[-apart]) / 2.0 - *own;
            most_m2 = std::max(most_m2, glm::dot(off, off));
        }
    }
    return errors_m_[coarseness - 1] + std::sqrt(most_m2);
}

int PatchShape::coarseness_for(const Camera& camera) const {
    double nearest_m = infinity;
    for (const int corner : {0, patch_cells, side * patch_cells, side * side - 1}) {
        nearest_m =
            std::min(nearest_m, camera.to_view(vertices[corner]).z - (highest_m - lowest_m));
    }
    const double allowed_m = camera.pixel_size_m(nearest_m) / 3;
    return int(std::ranges::count_if(std::span(errors_m_).subspan(1),
                                     [=](double own_m) { return own_m < allowed_m; }));
}

PatchShape::PatchShape(const Scene& scene, const World& world, const PatchVoids& voids,
                       const TileKey& tile)
    : key(tile), heights_m(texel_side, texel_side) {
    const SampleWindow window = window_of(key);
    const SourceWindow ground = scene.terrain->source_window(window);
    if (ground.is_thinned) {
        scene.terrain->heights_on(window, heights_m.view());
    } else {
        resample_heights(ground, heights_m.view());
    }
    if (scene.is_worldwide) {
        close_poles(world, window, heights_m);
    } else {
        voids.close(window, heights_m);
    }
    for (const float height_m : heights_m) {  // With the arguments in this order, NaN is ignored.
        lowest_m = std::min(lowest_m, height_m);
        highest_m = std::max(highest_m, height_m);
    }
    if (!has_ground()) {
        return;
    }
    const double skirt_m =
        -2 * patch_frame(window, 0).metres_per_pixel[1].y + 0.25 * (highest_m - lowest_m);
    const double floor_m = scene.look.base_m.value_or(-infinity);
    vertices.reserve(side * side + rim_length);
    for (std::uint32_t i = 0; i < side * side + rim_length; ++i) {
        const Vec2 texel = texel_of(i);
        const double height_m = heights_m.at(int(texel.x), int(texel.y));
        vertices.push_back(
            world.point({raster_to_degrees(world, window.at(texel.x, texel.y)),
                         i < side * side ? height_m : std::max(height_m - skirt_m, floor_m)}));
    }
    const bool has_gaps =
        std::ranges::any_of(vertices, [](const Vec3& p) { return std::isnan(p.z); });
    for (int coarseness = 1; coarseness <= coarsest; ++coarseness) {
        errors_m_[coarseness] = has_gaps ? infinity : error_m(coarseness);
    }
    if (has_gaps && !ground.bands.empty()) {
        cut_where_ground_ends(world, ground);
    }
}

void PatchShape::cut_where_ground_ends(const World& world, const SourceWindow& ground) {
    const SampleWindow window = window_of(key);
    const auto is_ground = [&](std::uint32_t vertex) { return !std::isnan(vertices[vertex].z); };
    for (const TriangleIndices& whole :
         triangles().first(std::size_t{2} * patch_cells * patch_cells)) {
        if (std::ranges::count_if(whole, is_ground) % 3 == 0) {
            continue;
        }
        std::vector<std::uint32_t> kept;
        for (int i = 0; i < 3; ++i) {
            const std::uint32_t from = whole[i];
            const std::uint32_t to = whole[(i + 1) % 3];
            if (is_ground(from)) {
                kept.push_back(from);
            }
            if (is_ground(from) != is_ground(to)) {
                const glm::ivec2 inside = texel_of(is_ground(from) ? from : to);
                const Vec3 end = end_of_ground(ground, {inside, heights_m.at(inside.x, inside.y)},
                                               texel_of(is_ground(from) ? to : from));
                kept.push_back(std::uint32_t(vertices.size()));
                vertices.push_back(
                    world.point({raster_to_degrees(world, window.at(end.x, end.y)), end.z}));
                cut_texels.emplace_back(end);
            }
        }
        edges.push_back({vertices.end()[-2], vertices.back()});
        for (std::size_t i = 2; i < kept.size(); ++i) {
            cut_triangles.push_back({kept[0], kept[i - 1], kept[i]});
        }
    }
}

}  // namespace cesium_terrain
