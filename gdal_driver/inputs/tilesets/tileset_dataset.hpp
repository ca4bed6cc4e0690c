// How a job finds the tiles behind a GDAL dataset, so that it can read them without resampling.
#pragma once

#include "core/terrain/raster_frame.hpp"
#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/vertical_datum.hpp"

namespace cesium_terrain {

/// A dataset of the CesiumTerrain driver, as jobs see it.
class TilesetDataset : public PlacedDataset {
public:
    static constexpr const char* driver_name = "CesiumTerrain";

    /// Throws if the dataset is a water mask, or a single tile that could not be placed.
    virtual const Surface& placed_surface() const = 0;
    virtual const RasterFrame& frame() const = 0;
    virtual int level() const = 0;
    virtual bool is_water_mask() const = 0;
    virtual bool has_given_extent() const = 0;
    virtual bool depends_on_grid_version() const = 0;
    virtual std::vector<std::string> files() const = 0;

    /// Whether layer.json lists this extension of the tiles.
    virtual bool declares(std::string_view extension) const = 0;

    /// The vertical CRS that the tiles were made from, if they say and VERTICAL_CRS was not given.
    virtual std::optional<int> sea_level_epsg() const = 0;

    /// The same raster with its heights above a datum, to a centimetre and as far as that reaches.
    virtual std::unique_ptr<TilesetDataset> above(
        std::shared_ptr<const VerticalDatum> datum) const = 0;

    /// The water mask of the same tiles, which it shares with this dataset.
    virtual std::unique_ptr<TilesetDataset> water_mask() const = 0;

    /// The same tiles over the whole world, unless EXTENT was given, or the world is too wide or
    /// has no more data.
    virtual std::unique_ptr<TilesetDataset> widened() const = 0;

    /// What GDAL would read from the band, but for any number of threads at once.
    virtual void read_heights(const PixelWindow& window, GridView<float> heights_m) const = 0;

    /// Heights at points, also outside the raster, down to `level` or else LEVEL.
    virtual void sample(std::span<const double> lon_deg, std::span<const double> lat_deg,
                        std::span<double> heights_m, std::optional<int> level = {}) const = 0;
};

/// A name without the driver's prefix, if it has one.
inline std::string tileset_path_in(const std::string& name) {
    return without_prefix(name, TilesetDataset::driver_name).value_or(name);
}

}  // namespace cesium_terrain
