// Reads all that stands in a scene, and sets it on the ground: buildings, a proposal and trees.
#pragma once

#include "gdal_driver/inputs/buildings/building_reader.hpp"
#include "gdal_driver/jobs/scene/loaded_scene.hpp"
#include "gdal_driver/jobs/scene/scene_request.hpp"

namespace cesium_terrain {

/// A study first loads only its proposal, to find how far the shadows reach.
enum class Contents { all, only_proposal };

class SceneSolids {
public:
    /// Reads the footprints and models, on which the scene's grid may depend.
    SceneSolids(const SceneRequest& request, Contents contents,
                const std::optional<MapGrid>& terrain, const Context& context);

    const std::vector<BuildingLayer>& layers() const { return layers_; }

    /// The raster whose grid the scene takes, if no footprints stand and it is given no other.
    std::optional<std::string> leading_raster() const;

    /// Fills the solids of a scene that has its grid and its ground.
    void place_in(LoadedScene& loaded);

private:
    void place_layers(LoadedScene& loaded);
    void place_rasters(const std::function<bool(Vec2)>& is_on_site, LoadedScene& loaded);
    void place_trees(LoadedScene& loaded) const;

    SceneRequest request_;  ///< Its files of buildings are those that are no rasters.
    const Context& context_;
    Contents contents_;
    std::vector<std::string> rasters_;
    std::vector<BuildingLayer> layers_;
    BuildingCounts counts_;
    bool has_buildings_ = false;
};

}  // namespace cesium_terrain
