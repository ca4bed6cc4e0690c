// The sun that gardens, windows and neighbours' walls get before and after.
#pragma once

#include "core/city/building.hpp"
#include "core/render/study/comparison.hpp"
#include "core/render/study/study_days.hpp"

namespace cesium_terrain {

/// One day's sun on a surface. Hours are means over it.
struct SunChange {
    double area_m2 = 0;
    double before_h = 0;
    double after_h = 0;
    double share_before = 0;  ///< Of the surface that gets the threshold's hours.
    double share_after = 0;
    double most_lost_h = 0;  ///< At any one place.
    double share_losing = 0;

    double lost_h() const { return before_h - after_h; }
    bool is_changed() const { return share_losing > 0 || std::abs(lost_h()) > 1e-6; }

    /// Becomes the change of both surfaces together.
    void add(const SunChange& other);
};

/// Sensors that each stand for the same area.
struct SensorGroup {
    std::vector<Sensor> sensors;
    double cell_area_m2 = 1;
};

/// For each group, its change on each day. What the proposal stands on gets no sun afterwards.
std::vector<std::vector<SunChange>> compare_sun(const Comparison& comparison,
                                                std::span<const SensorGroup> groups,
                                                std::span<const StudyDay> days, double threshold_h,
                                                const Context& context);

/// Sensors over an area's open ground, or over its roofs if it has next to none, as a terrace has.
SensorGroup sensors_over(const Comparison& comparison, const std::vector<Face>& area);

/// A building that stays, and whose walls lose or gain sun.
struct Neighbour {
    struct Wall {
        std::array<Vec2, 2> ends;
        double facing_deg = 0;
        std::vector<SunChange> days;
    };

    const Solid* building = nullptr;
    std::vector<Face> footprint;
    std::vector<Wall> walls;      ///< Those whose sun changes.
    std::vector<SunChange> days;  ///< Of all its walls together.
};

/// In the order of the scene's buildings.
std::vector<Neighbour> find_neighbours(const Comparison& comparison, std::span<const StudyDay> days,
                                       double spacing_m, double threshold_h,
                                       const Context& context);

}  // namespace cesium_terrain
