// Chooses where a map's pixels are.
#pragma once

#include "gdal_driver/inputs/buildings/building_reader.hpp"
#include "gdal_driver/jobs/scene/scene_request.hpp"

namespace cesium_terrain {

/// The map's grid: as far as the request gives it, and for the rest a frame around the
/// buildings, or else the terrain's own. `terrain` is empty for flat ground. Throws for buildings
/// without a CRS, or wholly off the terrain.
MapGrid choose_grid(const GridRequest& request, const std::optional<MapGrid>& terrain,
                    const std::vector<BuildingLayer>& layers, const Context& context);

/// Nothing if the map's grid depends on the buildings, so that all of them must be read.
std::optional<MapReach> reach_of(const SceneRequest& request,
                                 const std::optional<MapGrid>& terrain);

/// A frame around the buildings, grown to a box of its own pixels, in which `buildings` are too.
MapGrid widened_grid(const MapGrid& grid, const Box& pixels, const Solids& buildings,
                     const GridRequest& request);

/// A grid with square pixels around a box of other `coordinates`. Without a resolution they are
/// half a metre, or as large as keeps them to some tens of millions.
GridRequest measuring_grid(const MapGrid& coordinates, const Box& box,
                           std::optional<double> resolution_m);

/// The grid of such a request.
MapGrid grid_of(const GridRequest& whole);

/// The grid with its pixels doubled until it has the size of a picture.
MapGrid handy_grid(MapGrid grid);

bool meet(const MapGrid& a, const MapGrid& b);

/// Its corners and its CRS, for messages.
std::string describe(const MapGrid& grid);

}  // namespace cesium_terrain
