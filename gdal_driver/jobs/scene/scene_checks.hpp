// Notices when something that the user gave would leave no trace in the picture, and says why.
#pragma once

#include "gdal_driver/inputs/buildings/building_reader.hpp"
#include "gdal_driver/jobs/scene/loaded_scene.hpp"
#include "gdal_driver/jobs/scene/scene_request.hpp"

namespace cesium_terrain {

struct SceneChecks {
    /// What a picture can show.
    enum class Sight { map, whole_terrain };

    const SceneRequest& request;
    const Context& context;

    /// Returns whether the files gave any building. If not, it throws, unless they are empty, as a
    /// layer is before its first sketch.
    bool buildings_read(const std::vector<BuildingLayer>& layers,
                        const BuildingCounts& counts) const;

    /// Throws if none could be placed. Warns if all lie off the map, as in some tiles of a large
    /// job.
    void buildings_drawn(const LoadedScene& loaded, const BuildingCounts& counts) const;

    /// Warns if the zone is that of a distant place.
    void zone(const LoadedScene& loaded, double unix_s) const;

    /// Throws if the drape is out of sight. If it lies on the terrain beside an extent that the
    /// user gave, that is a warning.
    void drape(const LoadedScene& loaded, Sight sight) const;

private:
    void refuse(const std::string& message) const;
    void report_none_drawn(const BuildingCounts& counts) const;
};

}  // namespace cesium_terrain
