// The sunlight job: the sun, the sky and their energy at points, at windows, or all over buildings.
#pragma once

#include "core/light/facades.hpp"
#include "gdal_driver/jobs/scene/scene_request.hpp"

namespace cesium_terrain {

/// declare() describes each field but the first.
struct SunlightRequest : SceneRequest {
    std::string output;
    std::optional<std::string> points;
    std::optional<std::string> windows;
    std::optional<FacadeGrid> surfaces;
    std::string format;
    bool overwrite = false;

    void declare(OptionSet& options);
};

/// Returns a few lines about what was measured.
std::string measure_sunlight(SunlightRequest request, const Context& context);

}  // namespace cesium_terrain
