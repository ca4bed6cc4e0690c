// A raster of what stands on the ground, such as buildings or a canopy, laid over a scene.
#pragma once

#include <array>
#include <memory>

#include "core/base/workers.hpp"
#include "core/terrain/height_field.hpp"

namespace cesium_terrain {

/// A raster's values, and what they count from.
struct HeightRaster {
    std::unique_ptr<const HeightField> values;
    bool is_surface = false;  ///< They count from the terrain's datum, and not from the ground.

    /// Tells `is_surface` by where nothing stands, which is either at 0 or level with the terrain.
    /// Throws if there is next to no such place, unless the raster `may_cover_all`, as a forest
    /// does.
    static HeightRaster over(const HeightField& terrain, std::unique_ptr<const HeightField> values,
                             bool may_cover_all);

    float over_ground_m(float value, float ground_m) const {
        return value - (is_surface ? ground_m : 0);
    }
};

struct RaisedCells {
    /// What is lower than this is noise, a hedge or a car.
    static constexpr float least_height_m = 1.5;
    static constexpr double most_cells = 50e6;
    static constexpr double most_raised = 8e6;

    SampleWindow centres;
    Grid<float> ground_m;
    Grid<float> height_m;  ///< Over the ground, and 0 where nothing stands.

    /// Throws past the limits above.
    RaisedCells(const HeightRaster& raster, const HeightField& terrain,
                const SampleWindow& cell_centres, const Workers& workers);

    /// Any cell may be asked about.
    bool is_raised(glm::ivec2 cell) const {
        return cell.x >= 0 && cell.y >= 0 && cell.x < centres.width && cell.y < centres.height &&
               height_m.at(cell.x, cell.y) > 0;
    }

    /// The corner that a cell shares with the one before it on both axes.
    Vec2 corner_of(glm::ivec2 cell) const { return centres.at(cell.x - 0.5, cell.y - 0.5); }
};

/// A cell's corners, in the order that faces up.
inline const std::array<glm::ivec2, 4> cell_corners = {{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};

/// The neighbour across the side from each of those corners to the next.
inline const std::array<glm::ivec2, 4> cell_sides = {{{0, -1}, {1, 0}, {0, 1}, {-1, 0}}};

}  // namespace cesium_terrain
