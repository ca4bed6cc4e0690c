// The shade job: from a request to a map whose tiles are drawn on demand.
#pragma once

#include "core/render/figure/figure.hpp"
#include "core/render/map/map_renderer.hpp"
#include "gdal_driver/jobs/scene/scene_request.hpp"

namespace cesium_terrain {

/// The open options of a TerrainShade dataset.
struct ShadeRequest : SceneRequest {
    void declare(OptionSet& options);
};

struct ShadedMap {
    std::shared_ptr<const MapRenderer> renderer;
    MapGrid grid;
    std::map<std::string, std::string> metadata;
    std::vector<std::string> files;
    Caption caption;
    bool depends_on_grid_version = false;  ///< None was given, and version 1 may differ.
};

ShadedMap shade_map(const ShadeRequest& request, const Context& context);

}  // namespace cesium_terrain
