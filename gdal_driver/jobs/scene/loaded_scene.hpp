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
    std::shared_ptr<const VerticalDatum> sea_level;  ///< Null unless a sea would follow a geoid.
    std::shared_ptr<GDALDataset> drape;
    Solids removed;                  ///< The buildings that make way for the proposal.
    bool is_on_raster_grid = false;  ///< The grid is that of a raster of buildings.

    GroundFrame centre() const { return scene.geometry->frame_at(grid.centre_pixel()); }
    Vec2 lon_lat_deg() const { return lon_lat_of(centre().axes); }
    Box pixels() const { return {Vec3(0), Vec3(grid.width, grid.height, 0)}; }

    void add_files(const std::vector<std::string>& more) {
        std::ranges::copy_if(more, std::back_inserter(files), [&](const std::string& file) {
            return std::ranges::find(files, file) == files.end();
        });
    }

    /// Samples, `side` by `side`, spread evenly over the map.
    SampleWindow spread(int side) const {
        const Vec2 step = Vec2(grid.width, grid.height) / double(side);
        return {step / 2.0, step, side, side};
    }

    Grid<float> ground_m(const SampleWindow& window) const {
        return scene.terrain->heights_on(window);
    }
};

inline void record_sun(const SkyAngles& angles, std::map<std::string, std::string>& metadata) {
    const auto degrees = [](double value) { return concat(std::round(value * 1e4) / 1e4); };
    metadata["SUN_AZIMUTH"] = degrees(angles.azimuth_deg);
    metadata["SUN_ALTITUDE"] = degrees(angles.altitude_deg);
    metadata.erase("SUN_NIGHT");
    if (angles.altitude_deg < 0) {
        metadata["SUN_NIGHT"] = "YES";
    }
}

/// A line each about the buildings, the proposal, the trees and the sea, from a scene's metadata.
inline std::string contents_summary(const std::function<std::string(const char*)>& item) {
    std::vector<std::string> lines = {item("BUILDINGS"), item("PROPOSAL"), item("TREES"),
                                      item("SEA")};
    std::erase(lines, "");
    return join(lines, "\n");
}

}  // namespace cesium_terrain
