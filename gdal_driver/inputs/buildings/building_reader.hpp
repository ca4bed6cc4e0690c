#pragma once

#include <string>
#include <vector>

#include "core/city/placement.hpp"
#include "gdal_driver/host/map_grid.hpp"
#include "gdal_driver/host/options.hpp"
#include "gdal_driver/inputs/buildings/map_reach.hpp"

namespace cesium_terrain {

/// The buildings of one layer.
struct BuildingLayer {
    std::string path;
    MapGrid coordinates;  ///< What the corners' x and y are pixels of. Z is in metres.
    std::vector<BuildingBatch> batches;
    std::vector<std::string> files;  ///< With those beside it, such as a Shapefile's.

    /// Makes the corners pixel coordinates of `grid`.
    void move_to(const MapGrid& grid, const Workers& workers);
};

/// Reads the files in BUILDINGS: all of them, or what is within the `reach` of a map. Features that
/// are no buildings, or out of reach, are counted in `tally`. If no building is within reach, all
/// are read, so that a message can say where they are.
std::vector<BuildingLayer> read_buildings(const Options& options, const Workers& workers,
                                          BuildingCounts& tally,
                                          const std::optional<MapReach>& reach = {});

/// `terrain` is its name. Solids stand on "flat", unless an option says where they go.
PlacementOptions parse_placement(const Options& options, const std::string& terrain = "");

}  // namespace cesium_terrain
