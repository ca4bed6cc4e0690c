#include "core/render/view/ground_lines.hpp"

namespace cesium_terrain {
namespace {

/// Adds the contours that cross one of a patch's triangles.
void add_contours(const PatchShape& shape, const TriangleIndices& triangle, double interval_m,
                  std::array<Segments, 2>& lines) {
    std::array<std::pair<double, Vec3>, 3> corners;
    for (int i = 0; i < 3; ++i) {
        const glm::ivec2 texel = shape.texel_of(triangle[i]);
        corners[i] = {shape.heights_m.at(texel.x, texel.y) / interval_m,
                      shape.vertices[triangle[i]]};
        if (std::isnan(corners[i].first)) {
            return;
        }
    }
    std::ranges::sort(corners, {}, [](const auto& corner) { return corner.first; });
    const auto& [low, middle, high] = corners;
    const double span = high.first - low.first;
    const auto crossing = [](const auto& from, const auto& to, double level) {
        return glm::mix(from.second, to.second, (level - from.first) / (to.first - from.first));
    };
    for (int i = 1; span < 8 && std::floor(low.first) + i <= high.first; ++i) {
        const double level = std::floor(low.first) + i;
        if (const bool is_index = std::fmod(level, 5) == 0; is_index || span < 1.6) {
            lines[is_index ? 1 : 0].push_back(
                {crossing(low, high, level), level <= middle.first
                                                 ? crossing(low, middle, level)
                                                 : crossing(middle, high, level)});
        }
    }
}

}  // namespace

Segments ground_wires(const FrameState& frame) {
    constexpr int apart = 8;
    constexpr int side = patch_cells + 1;
    Segments wires;
    for (const auto& shape : frame.shapes) {
        for (int line = 0; line < side; line += apart) {
            for (int i = 0; i < patch_cells; ++i) {
                wires.push_back(
                    {shape->vertices[line * side + i], shape->vertices[line * side + i + 1]});
                wires.push_back(
                    {shape->vertices[i * side + line], shape->vertices[(i + 1) * side + line]});
            }
        }
    }
    return wires;
}

std::array<Segments, 2> contours(const FrameState& frame, double interval_m) {
    std::array<Segments, 2> lines;
    for (const auto& shape : frame.shapes) {
        for (const TriangleIndices& triangle :
             PatchShape::triangles().first(std::size_t{2} * patch_cells * patch_cells)) {
            add_contours(*shape, triangle, interval_m, lines);
        }
    }
    return lines;
}

void add_walls_under(const Segments& tops, const World& world, double bottom_m, Mesh& walls) {
    for (const auto& ends : tops) {
        const auto first = std::uint32_t(walls.vertices.size());
        for (const Vec3& top : ends) {
            walls.vertices.push_back(top);
            walls.vertices.push_back(world.point({Vec2(world.lon_lat_height(top)), bottom_m}));
        }
        walls.triangles.push_back({first, first + 1, first + 3});
        walls.triangles.push_back({first, first + 3, first + 2});
    }
}

}  // namespace cesium_terrain
