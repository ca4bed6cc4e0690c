// Reads trees from rasters, points and polygons, and stands them on the terrain.
#pragma once

#include "core/base/context.hpp"
#include "core/city/solids.hpp"
#include "core/terrain/height_field.hpp"
#include "gdal_driver/host/map_grid.hpp"
#include "gdal_driver/inputs/trees/tree_request.hpp"

namespace cesium_terrain {

struct Trees {
    std::vector<LooseSolid> solids;
    std::vector<std::string> files;
    std::string summary;  ///< Such as "212 trees, 3 with the default height; 5200 m2 of canopy".
};

/// Those within a box of the `scene`'s pixels. `frame` is the one at its middle.
Trees read_trees(const TreeRequest& request, const MapGrid& scene, const GroundFrame& frame,
                 const Box& pixels, const HeightField& terrain, const Context& context);

}  // namespace cesium_terrain
