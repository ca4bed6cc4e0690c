// What a view shows if it is not told: the points that its camera must fit into the picture.
#pragma once

#include "core/render/view/camera.hpp"
#include "gdal_driver/jobs/scene/loaded_scene.hpp"

namespace cesium_terrain {

struct ViewSubject {
    std::vector<Vec3> points;             ///< In world space.
    double margin = 1.1;                  ///< It multiplies the distance at which they just fit.
    std::optional<Vec2> middle_deg = {};  ///< If that is not the map's.

    /// Half of the diagonal of the box around the points.
    double reach_m() const;

    /// Adds the points at that height under its own.
    void add_base(double base_m, const World& world);
};

/// The map's ground.
ViewSubject ground_subject(const LoadedScene& loaded, const GridMapping& to_degrees,
                           const World& world);

/// The buildings, which are in world space. If they are scattered so thinly that none would show,
/// it is the largest and its neighbours.
ViewSubject building_subject(const Solids& solids, const World& world);

/// The proposal, and the ground that its shadow covers for most of a day.
ViewSubject proposal_subject(const Solids& solids, const World& world);

}  // namespace cesium_terrain
