// The beams that a product sums: from the sun's path, from the sky, or from both with their energy.
#pragma once

#include "gdal_driver/jobs/scene/loaded_scene.hpp"
#include "gdal_driver/jobs/scene/scene_request.hpp"

namespace cesium_terrain {

/// None for a product that has one sun or no light. The scene has its ground and its geometry.
std::vector<Beam> beams_for(const SceneRequest& request, const LoadedScene& loaded,
                            const Context& context);

/// The energy of the request's period, with so many beams from the sky.
std::vector<Beam> energy_beams_for(const SceneRequest& request, const LoadedScene& loaded,
                                   int sky_count, const Context& context);

}  // namespace cesium_terrain
