#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/workers.hpp"
#include "core/render/map/map_layers.hpp"
#include "core/render/scene.hpp"
#include "gdal_driver/host/map_grid.hpp"
#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

/// A scene, and the grid whose pixels are its coordinates.
struct LoadedScene {
    Scene scene;
    MapGrid grid;
    std::map<std::string, std::string> metadata;  ///< The sun used, and the count of buildings.
    std::vector<std::string> files;
    std::shared_ptr<GDALDataset> dem;  ///< Null for flat ground.
    std::shared_ptr<GDALDataset> drape;
    std::optional<double> unit_m;  ///< Of the DEM's heights.

    /// Samples, `side` by `side`, spread evenly over the map.
    SampleWindow spread(int side) const;
    Grid<float> ground_m(const SampleWindow& window) const;
};

/// `terrain` is a tileset, any DEM, "flat" or "flat:HEIGHT". Warns through CPLError at night.
/// A map gets only the buildings within its reach; a view may look anywhere.
LoadedScene load_scene(const std::string& terrain, const Options& options, Layer layer,
                       const Workers& workers, bool is_map = true);

/// Gives a loaded scene the grid of its map: wide enough for the buildings' shadows, and without
/// FULL_SIZE no larger than a picture. Grid version 1 did neither. Returns whether the grid
/// changed.
bool fit_map(const std::string& terrain, const Options& options, Layer layer,
             const Workers& workers, LoadedScene& loaded);

/// GRID_VERSION, if it is given.
std::optional<int> grid_version(const Options& options);

/// Lays the terrain, water and drape of a scene under another `grid`, for a view. A tileset brings
/// the coarse ground beyond its own data too, as in Cesium.
void lay_whole_ground(const std::string& terrain, const Options& options, const MapGrid& grid,
                      LoadedScene& loaded);

}  // namespace cesium_terrain
