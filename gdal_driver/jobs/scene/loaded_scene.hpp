// A scene together with what only GDAL knows of it: its grid, its datasets and its files.
#pragma once

#include <map>

#include "core/render/scene.hpp"
#include "gdal_driver/inputs/rasters/terrain_input.hpp"

namespace cesium_terrain {

struct LoadedScene {
    Scene scene;
    MapGrid grid;                                 ///< Its pixels are the scene's coordinates.
    std::map<std::string, std::string> metadata;  ///< The sun used, and the count of buildings.
    std::vector<std::string> files;
    TerrainInput terrain;
    std::shared_ptr<GDALDataset> drape;

    /// Samples, `side` by `side`, spread evenly over the map.
    SampleWindow spread(int side) const {
        const Vec2 step = Vec2(grid.width, grid.height) / double(side);
        return {step / 2.0, step, side, side};
    }

    Grid<float> ground_m(const SampleWindow& window) const {
        auto heights_m = Grid<float>::unfilled(window.width, window.height);
        scene.terrain->heights_on(window, heights_m.view());
        return heights_m;
    }
};

}  // namespace cesium_terrain
