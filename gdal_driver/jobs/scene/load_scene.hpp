// Opens the terrain and the buildings of a request, and puts them together as a lit scene.
#pragma once

#include "gdal_driver/jobs/scene/loaded_scene.hpp"
#include "gdal_driver/jobs/scene/scene_request.hpp"
#include "gdal_driver/jobs/scene/scene_solids.hpp"

namespace cesium_terrain {

/// The scene is on the grid that choose_grid() gives.
LoadedScene load_scene(const SceneRequest& request, const Context& context,
                       Contents contents = Contents::all);

/// Moves the scene to a grid that differs from its own only in extent and resolution.
void move_to_grid(const MapGrid& grid, const SceneRequest& request, const Context& context,
                  LoadedScene& loaded);

/// Lays the terrain, water and drape of a scene under another `grid`, for a view. A tileset brings
/// the coarse ground beyond its own data too, as in Cesium.
void lay_whole_ground(const MapGrid& grid, const SceneRequest& request, const Context& context,
                      LoadedScene& loaded);

}  // namespace cesium_terrain
