// Sensors on buildings: grids over their walls and roofs, and windows on the nearest wall.
#pragma once

#include <optional>

#include "core/city/solids.hpp"
#include "core/light/sensors.hpp"
#include "core/terrain/height_field.hpp"

namespace cesium_terrain {

/// One flat part of a building's surface, and a grid of sensors over what is open to the air.
struct Facade {
    Vec3 normal;
    std::array<Vec2, 2> ends;  ///< Of a wall, in plan.
    double cell_area_m2 = 0;   ///< What each sensor stands for.
    std::vector<Sensor> sensors;

    bool is_wall() const { return normal.z < 0.3; }
};

struct FacadeGrid {
    double spacing_m = 2;  ///< It is fitted to each face.
    bool has_walls = true;
    bool has_roofs = false;
};

/// The ground and the buildings of a map, in its raster space.
struct Town {
    const GroundGeometry& geometry;
    const HeightField& terrain;
    const Solids& solids;

    /// What is under the ground or inside another building gets no sensors.
    std::vector<Facade> facades_of(const Solid& building, const FacadeGrid& grid) const;

    /// A sensor just outside the wall that is nearest to a point, at its height, if one is within
    /// reach. With `facing`, only walls that face about that way count.
    std::optional<Sensor> on_nearest_wall(const Vec3& point, double reach_m,
                                          const std::optional<Vec3>& facing) const;
};

}  // namespace cesium_terrain
