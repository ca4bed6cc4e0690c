// Buildings from a raster of heights. Each cell is a column, and columns that touch are one
// building.
#pragma once

#include <functional>

#include "core/city/building_colours.hpp"
#include "core/city/raised_cells.hpp"
#include "core/city/solids.hpp"

namespace cesium_terrain {

/// The cells for which `is_on_site` holds are kept apart from the others, so that a proposal can
/// replace them and leave the rest of their block. Colours come from the ramp, by height.
std::vector<LooseSolid> raster_buildings(const RaisedCells& cells,
                                         const std::function<bool(Vec2)>& is_on_site,
                                         std::uint32_t first_id, const BuildingColours& colours,
                                         const Workers& workers);

}  // namespace cesium_terrain
