#pragma once

#include <optional>
#include <vector>

#include "gdal_driver/host/map_grid.hpp"
#include "gdal_driver/host/options.hpp"
#include "gdal_driver/inputs/buildings/building_reader.hpp"

namespace cesium_terrain {

/// The map's grid: from LIKE, CRS, EXTENT and RESOLUTION, and for the rest a frame around the
/// buildings, or else the terrain's own. `terrain` is empty for flat ground. Throws for buildings
/// without a CRS, or wholly off the terrain.
MapGrid choose_grid(const Options& options, const std::optional<MapGrid>& terrain,
                    const std::vector<BuildingLayer>& layers, const Workers& workers);

/// Whether the user has said where the map is.
bool has_given_extent(const Options& options);

/// A frame around the buildings, grown to a box of its own pixels, in which `buildings` are too.
MapGrid widened_grid(const MapGrid& grid, const Box& pixels, const Solids& buildings,
                     const Options& options);

/// The grid with its pixels doubled until it has the size of a picture.
MapGrid handy_grid(MapGrid grid);

bool meet(const MapGrid& a, const MapGrid& b);

/// Its corners and its CRS, for messages.
std::string describe(const MapGrid& grid);

}  // namespace cesium_terrain
