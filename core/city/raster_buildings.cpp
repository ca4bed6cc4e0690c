#include "core/city/raster_buildings.hpp"

namespace cesium_terrain {
namespace {

/// Numbers the groups of cells that touch from 1, and returns each group's cells.
std::vector<std::vector<glm::ivec2>> find_blocks(const RaisedCells& cells,
                                                 const std::function<bool(Vec2)>& is_on_site,
                                                 Grid<std::uint32_t>& labels) {
    const auto on_site = [&](glm::ivec2 cell) {
        return is_on_site(cells.centres.at(cell.x, cell.y));
    };
    std::vector<std::vector<glm::ivec2>> blocks;
    for (int y = 0; y < labels.height(); ++y) {
        for (int x = 0; x < labels.width(); ++x) {
            if (!cells.is_raised({x, y}) || labels.at(x, y) != 0) {
                continue;
            }
            std::vector<glm::ivec2>& block = blocks.emplace_back(1, glm::ivec2(x, y));
            const auto label = labels.at(x, y) = std::uint32_t(blocks.size());
            const bool side = on_site({x, y});
            for (std::size_t i = 0; i < block.size(); ++i) {
                for (const glm::ivec2& step : cell_sides) {
                    if (const glm::ivec2 next = block[i] + step; cells.is_raised(next) &&
                                                                 labels.at(next.x, next.y) == 0 &&
                                                                 on_site(next) == side) {
                        labels.at(next.x, next.y) = label;
                        block.push_back(next);
                    }
                }
            }
        }
    }
    return blocks;
}

/// Only the faces that are open to the air, or to another block, are made.
LooseSolid columns_of(std::vector<glm::ivec2> block, const RaisedCells& cells,
                      const Grid<std::uint32_t>& labels) {
    // Neighbours in the mesh should be neighbours on the ground, since it is searched in pieces.
    std::ranges::sort(block, {}, [](glm::ivec2 cell) {
        return std::array{cell.y / 8, cell.x, cell.y};
    });
    const auto top_m = [&](glm::ivec2 cell) {
        return double(cells.ground_m.at(cell.x, cell.y)) + cells.height_m.at(cell.x, cell.y);
    };
    LooseSolid own{{.sides = Sides::front}};
    std::vector<TriangleIndices> walls;
    for (const glm::ivec2& cell : block) {
        const auto first = std::uint32_t(own.vertices.size());
        for (const glm::ivec2& corner : cell_corners) {
            own.vertices.emplace_back(cells.corner_of(cell + corner), top_m(cell));
        }
        own.triangles.insert(own.triangles.end(),
                             {{first, first + 1, first + 2}, {first, first + 2, first + 3}});
        for (std::uint32_t side = 0; side < 4; ++side) {
            const glm::ivec2 next = cell + cell_sides[side];
            const bool is_own =
                cells.is_raised(next) && labels.at(next.x, next.y) == labels.at(cell.x, cell.y);
            const double foot_m =
                is_own ? top_m(next) : cells.ground_m.at(cell.x, cell.y) - foundation_m;
            if (foot_m < top_m(cell)) {
                const std::uint32_t from = first + side;
                const std::uint32_t to = first + (side + 1) % 4;
                const auto below = std::uint32_t(own.vertices.size());
                own.vertices.emplace_back(Vec2(own.vertices[from]), foot_m);
                own.vertices.emplace_back(Vec2(own.vertices[to]), foot_m);
                walls.insert(walls.end(), {{below, below + 1, to}, {below, to, from}});
            }
        }
    }
    own.roof_triangles = own.triangles.size();
    own.triangles.insert(own.triangles.end(), walls.begin(), walls.end());
    return own;
}

}  // namespace

std::vector<LooseSolid> raster_buildings(const RaisedCells& cells,
                                         const std::function<bool(Vec2)>& is_on_site,
                                         std::uint32_t first_id, const BuildingColours& colours,
                                         const Workers& workers) {
    Grid<std::uint32_t> labels(cells.centres.width, cells.centres.height);
    const std::vector<std::vector<glm::ivec2>> blocks = find_blocks(cells, is_on_site, labels);
    std::vector<LooseSolid> buildings(blocks.size());
    workers.for_each(blocks.size(), [&](std::size_t i) {
        double sum_m = 0;
        for (const glm::ivec2& cell : blocks[i]) {
            sum_m += cells.height_m.at(cell.x, cell.y);
        }
        buildings[i] = columns_of(blocks[i], cells, labels);
        buildings[i].solid.id = first_id + std::uint32_t(i);
        buildings[i].solid.paint = colours.paint_for({}, sum_m / double(blocks[i].size()), false);
    });
    return buildings;
}

}  // namespace cesium_terrain
