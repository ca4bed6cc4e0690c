// Settles how a loaded scene's ground looks: its sea and its tints.
#pragma once

#include "gdal_driver/jobs/scene/loaded_scene.hpp"
#include "gdal_driver/jobs/scene/scene_request.hpp"

namespace cesium_terrain {

/// The samples from which the look is chosen: over the map, enlarged by a factor about its middle.
SampleWindow look_window(const LoadedScene& loaded, double enlargement);

/// Chooses the sea's level and the tints, and notes the range of heights.
void choose_look(const SceneRequest& request, const SampleWindow& window, LoadedScene& loaded);

/// Puts the water on the ground. `window` is in the raster space that the terrain now has.
void fill_sea(const SampleWindow& window, Scene& scene);

}  // namespace cesium_terrain
