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
    bool has_base = true;
    const MapProduct* layer = map_products().front();  ///< The product stays the picture.

    int frame_count = 1;  ///< It comes from the output.

    void declare(OptionSet& options);

    /// A layer that only a view has: the hours of sun that the proposal takes away.
    static const MapProduct hours_lost;

    /// Whether TIME is that of the layer's sum, and does not place the sun.
    bool sums_time() const {
        return layer->sunlight == MapProduct::Sunlight::over_a_period ||
               layer->sunlight == MapProduct::Sunlight::energy;
    }
    /// Whether the frames move the sun, and not the camera.
    bool is_sweep() const { return sun.is_span() && !sums_time(); }
};

}  // namespace cesium_terrain
