// The ground from which buildings can touch a map or shade it, so that no others are read.
#pragma once

#include <optional>

#include "core/light/sun.hpp"
#include "gdal_driver/host/map_grid.hpp"

namespace cesium_terrain {

struct MapReach {
    MapGrid map;
    bool follows_buildings =
        false;              ///< The extent is in the buildings' CRS, for want of any other.
    bool may_turn = false;  ///< The map may be a box around this one, in another CRS.
    bool has_given_resolution = false;
    bool shows_order = false;  ///< The map shows each building's place in reading order.
    bool has_shadows = false;
    std::optional<Sun> sun;  ///< Nothing if shadows may come from any side.

    /// Around the reach, in the coordinates of a layer. Nothing if no box there holds it.
    std::optional<Box> box_in(const MapGrid& coordinates) const;
};

}  // namespace cesium_terrain
