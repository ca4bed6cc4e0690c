// Rasters of what stands on the ground: the heights of buildings or trees, or a surface model.
#pragma once

#include "core/city/raised_cells.hpp"
#include "gdal_driver/inputs/rasters/terrain_input.hpp"

namespace cesium_terrain {

class HeightRasterFile {
public:
    /// Lays it under the `scene`'s pixels. See HeightRaster::over().
    HeightRasterFile(const std::string& name, const MapGrid& scene, const HeightField& terrain,
                     bool may_cover_all, const Context& context);

    const HeightRaster& raster() const { return raster_; }
    std::vector<std::string> files() const { return input_.files(); }

    /// Its own cells within a box of the scene, or only as many as the scene has pixels.
    RaisedCells cells_in(const Box& pixels, const Workers& workers) const;

private:
    std::string name_;
    const MapGrid& scene_;
    const HeightField& terrain_;
    TerrainInput input_;
    HeightRaster raster_;
};

}  // namespace cesium_terrain
