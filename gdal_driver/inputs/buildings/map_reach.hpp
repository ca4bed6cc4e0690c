// The ground from which buildings can touch a map or shade it, so that no others are read.
#pragma once

#include <optional>
#include <vector>

#include "core/render/map/map_layers.hpp"
#include "gdal_driver/host/map_grid.hpp"
#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

class MapReach {
public:
    /// Nothing if the map's grid depends on the buildings. `dem` is null for flat ground.
    static std::optional<MapReach> of(const Options& options, GDALDataset* dem, Layer layer);

    /// Around the reach, in the coordinates of a layer. Nothing if no box there holds it.
    std::optional<Box> box_in(const MapGrid& coordinates) const;

    /// Whether the map's extent is in the buildings' own CRS, for want of any other.
    bool follows_buildings() const { return follows_buildings_; }

    /// Whether the map shows each building's place in reading order.
    bool shows_order() const { return layer_ == Layer::building_id && !options_->text("ID_FIELD"); }

private:
    MapReach(const Options& options, Layer layer) : options_(&options), layer_(layer) {}

    /// Places around the reach, in pixels of `map`. Nothing if some of the map is off the globe.
    std::optional<std::vector<Vec2>> outposts(const MapGrid& map) const;

    const Options* options_;
    Layer layer_;
    MapGrid map_;
    bool follows_buildings_ = false;
    bool may_turn_ = false;  ///< The map may be a box around this one, in another CRS.
};

}  // namespace cesium_terrain
