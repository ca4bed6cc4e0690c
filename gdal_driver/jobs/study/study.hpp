// All that a study has found, for its layers and its report.
#pragma once

#include <map>

#include "core/render/study/ground_loss.hpp"
#include "gdal_driver/inputs/features/point_sensors.hpp"
#include "gdal_driver/jobs/study/study_request.hpp"

namespace cesium_terrain {

struct Study {
    struct Area {
        const Feature* feature = nullptr;
        std::vector<SunChange> days;  ///< Empty if it was not measured.
        std::string note;             ///< Why not.
    };
    struct Window {
        PointSensor point;
        std::vector<SunChange> days = {};  ///< Empty if it was not measured.
        double sky_before = no_value;      ///< Its vertical sky component, in per cent.
        double sky_after = no_value;
    };

    const StudyRequest& request;
    const Comparison& comparison;
    MapGrid grid;
    GroundFrame frame;                            ///< At the site.
    std::map<std::string, std::string> contents;  ///< As in a scene's metadata.
    std::vector<StudyDay> days;

    // These have an entry for each day, or hold one.
    std::vector<GroundLoss> ground = {};
    std::vector<Area> areas = {};
    std::vector<Window> windows = {};
    std::vector<Neighbour> neighbours = {};
    /// The dates on which some of the new shadow falls beyond the terrain, or over 5 km away.
    std::vector<std::string> cut_short = {};

    double pixel_m2() const { return frame.pixel_size_m() * frame.pixel_size_m(); }

    bool is_flagged(const Area& area, std::size_t day) const {
        return !area.days.empty() && request.thresholds.flags_area(area.days[day]);
    }
    bool is_flagged(const Window& window, std::size_t day) const {
        const Thresholds& least = request.thresholds;
        return !window.days.empty() &&
               (least.flags_window(window.days[day]) ||
                least.flags(window.sky_before, window.sky_after, least.sky_percent));
    }
    bool is_flagged(const Neighbour& neighbour, std::size_t day) const {
        return std::ranges::any_of(neighbour.walls, [&](const Neighbour::Wall& wall) {
            return request.thresholds.flags_window(wall.days[day]);
        });
    }

    /// How many areas, windows or neighbours lose any sun on a day, and how many are flagged.
    struct Tally {
        std::size_t measured = 0, losing = 0, flagged = 0;
    };
    template <class Item>
    Tally tally(const std::vector<Item>& items, std::size_t day) const {
        Tally sum;
        for (const Item& item : items) {
            sum.measured += item.days.empty() ? 0 : 1;
            sum.losing += !item.days.empty() && item.days[day].share_losing > 0 ? 1 : 0;
            sum.flagged += is_flagged(item, day) ? 1 : 0;
        }
        return sum;
    }
};

}  // namespace cesium_terrain
