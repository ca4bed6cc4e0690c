// Reads files of buildings into batches, each layer in its own coordinates.
#pragma once

#include <string>
#include <vector>

#include "core/city/placement.hpp"
#include "gdal_driver/host/map_grid.hpp"
#include "gdal_driver/inputs/buildings/building_request.hpp"
#include "gdal_driver/inputs/buildings/map_reach.hpp"

namespace cesium_terrain {

/// The buildings of one layer.
struct BuildingLayer {
    std::string path;
    MapGrid coordinates;  ///< What the corners' x and y are pixels of. Z is in metres.
    std::vector<BuildingBatch> batches;
    std::vector<std::string> files;  ///< With those beside it, such as a Shapefile's.

    bool has_buildings() const {
        return std::ranges::any_of(
            batches, [](const BuildingBatch& batch) { return !batch.buildings().empty(); });
    }

    /// Makes the corners pixel coordinates of `grid`.
    void move_to(const MapGrid& grid, const Workers& workers);
};

/// Reads the request's files: all of them, or what is within the `reach` of a map. Features that
/// are no buildings, or out of reach, are counted in `counts`. If no building is within reach, all
/// are read, so that a message can say where they are.
std::vector<BuildingLayer> read_buildings(const BuildingRequest& request, const Context& context,
                                          BuildingCounts& counts,
                                          const std::optional<MapReach>& reach = {});

/// Reads the request's proposal. Throws if it has no building, or one without a height.
std::vector<BuildingLayer> read_proposal(const BuildingRequest& request, const Context& context);

}  // namespace cesium_terrain
