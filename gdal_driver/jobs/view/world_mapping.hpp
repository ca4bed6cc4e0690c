// Takes a scene from its map's pixels into a view's world.
#pragma once

#include "core/render/view/camera.hpp"
#include "gdal_driver/jobs/scene/loaded_scene.hpp"

namespace cesium_terrain {

/// From the scene's pixels into a view's world. Returns the feet of the walls that stand where
/// the ground ends.
Segments move_buildings_to_world(LoadedScene& loaded, const World& world, const Workers& workers);

/// The grid whose pixels are the coordinates of a view's ground.
MapGrid graticule_grid(const World& world);

}  // namespace cesium_terrain
