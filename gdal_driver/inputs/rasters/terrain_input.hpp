// The terrain that a user gave, and the one place that chooses its kind of height field.
#pragma once

#include "core/base/context.hpp"
#include "gdal_driver/inputs/rasters/tileset_field.hpp"

namespace cesium_terrain {

/// It is opened first, since a map's grid may depend on it, and then laid under any grid.
struct TerrainInput {
    std::shared_ptr<GDALDataset> dataset;  ///< Null for flat ground.
    double unit_m = 1;                     ///< Of the dataset's heights.
    float flat_height_m = 0;
    std::function<std::shared_ptr<GDALDataset>()> reopen = {};  ///< May be empty.

    /// `name` is a tileset, any DEM, "flat" or "flat:HEIGHT". Without a `given_unit_m`, the DEM
    /// tells its own unit, and the context gets a warning if it leaves that in doubt.
    static TerrainInput open(const std::string& name, const std::vector<std::string>& open_options,
                             std::optional<double> given_unit_m, const Context& context);

    /// The same for a tileset or a DEM that is open already.
    static TerrainInput of(std::shared_ptr<GDALDataset> dataset, std::optional<double> given_unit_m,
                           const Context& context);

    /// Null unless it is a tileset.
    const TilesetDataset* tiles() const { return dynamic_cast<TilesetDataset*>(dataset.get()); }

    /// The files that it is read from, which no output may replace.
    std::vector<std::string> files() const;

    /// Its heights in the pixel coordinates of `scene`. Use one field of a DEM at a time.
    std::unique_ptr<HeightField> height_field(const MapGrid& scene, const Context& context,
                                              PointReach reach = PointReach::raster) const;
};

}  // namespace cesium_terrain
