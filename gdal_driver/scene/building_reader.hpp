#pragma once

#include <string>
#include <vector>

#include "core/buildings/placement.hpp"
#include "gdal_driver/options.hpp"
#include "gdal_driver/scene/map_grid.hpp"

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

/// Reads every file in BUILDINGS. Features that are no buildings are counted in `tally`.
std::vector<BuildingLayer> read_buildings(const Options& options, const Workers& workers,
                                          Tally& tally);

PlacementOptions parse_placement(const Options& options);

}  // namespace cesium_terrain
