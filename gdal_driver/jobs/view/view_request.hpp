// A scene with its camera, style and lines, as a user's options say it.
#pragma once

#include "core/render/view/view.hpp"
#include "gdal_driver/jobs/scene/scene_request.hpp"

namespace cesium_terrain {

/// declare() describes each field. What is empty of the camera is chosen to show the whole scene.
struct ViewRequest : SceneRequest {
    Lens lens;
    std::optional<Place> target;
    std::optional<Place> eye;
    std::optional<double> heading_deg;
    std::optional<double> pitch_deg;
    std::optional<double> distance_m;
    double exaggeration = 1;
    ViewStyle style;
    std::vector<std::string> line_files;
    bool lines_keep_z = false;
    std::optional<int> frame_count;
    std::optional<WrittenTime> last_time;  ///< The end of a period, whose beginning is in `sun`.

    void declare(OptionSet& options);
};

}  // namespace cesium_terrain
