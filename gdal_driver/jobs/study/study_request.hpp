// What a user asks of a study.
#pragma once

#include "core/render/study/neighbours.hpp"
#include "gdal_driver/jobs/scene/scene_request.hpp"

namespace cesium_terrain {

/// A loss is flagged if what is left is under its threshold, and under `kept_share` of what it was.
struct Thresholds {
    /// A shorter loss is within what the steps of the sun can tell.
    static constexpr double least_loss_h = 0.25;

    double area_h = 2;
    double area_share = 0.5;
    double window_h = 1.5;
    double sky_percent = 27;
    double kept_share = 0.8;

    bool flags(double before, double after, double least) const {
        return after < least - 1e-3 && after < kept_share * before - 1e-3;
    }
    bool flags_area(const SunChange& sun) const {
        return flags(sun.share_before, sun.share_after, area_share);
    }
    /// For a window, or for a wall on average.
    bool flags_window(const SunChange& sun) const {
        return sun.lost_h() > least_loss_h - 1e-3 && flags(sun.before_h, sun.after_h, window_h);
    }
};

/// declare() describes each field but the first.
struct StudyRequest : SceneRequest {
    std::string folder;
    std::optional<std::string> areas;
    std::optional<std::string> windows;
    std::vector<WrittenTime> dates;
    StudyHours hours;
    Thresholds thresholds;
    std::optional<double> resolution_m;
    double spacing_m = FacadeGrid().spacing_m;
    std::string title = "Sunlight study";
    bool overwrite = false;

    void declare(OptionSet& options);
};

}  // namespace cesium_terrain
