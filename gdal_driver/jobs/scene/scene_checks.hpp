// Notices when something that the user gave would leave no trace in the picture, and says why.
#pragma once

#include "core/city/placement.hpp"
#include "gdal_driver/inputs/buildings/building_reader.hpp"
#include "gdal_driver/jobs/scene/load_scene.hpp"

namespace cesium_terrain {

/// Returns whether the files gave any building. If not, it throws, unless they are empty, as a
/// layer is before its first sketch.
bool check_buildings_read(const std::vector<BuildingLayer>& layers, const BuildingCounts& tally,
                          const Options& options);

/// Throws if none could be placed. Warns if all lie off the map, as in some tiles of a large job.
void check_buildings_drawn(const LoadedScene& loaded, const BuildingCounts& tally,
                           const Options& options);

/// What a picture can show.
enum class Sight { map, whole_terrain };

/// Throws if the drape is out of sight. If it lies on the terrain beside an extent that the user
/// gave, that is a warning.
void check_drape(const LoadedScene& loaded, const Options& options, Sight sight);

}  // namespace cesium_terrain
