// What a figure says about a loaded scene.
#pragma once

#include "core/render/figure/figure.hpp"
#include "gdal_driver/jobs/scene/loaded_scene.hpp"
#include "gdal_driver/jobs/scene/scene_request.hpp"

namespace cesium_terrain {

/// All but the scale and north, which depend on the picture.
Caption caption_of(const SceneRequest& request, const LoadedScene& loaded);

/// Makes the legend the caption's subject.
void set_legend(Legend legend, Caption& caption);

}  // namespace cesium_terrain
