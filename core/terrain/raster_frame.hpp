#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/terrain/sample_grid.hpp"
#include "core/terrain/surface.hpp"

namespace cesium_terrain {

/// A rectangle of a raster in pixels from its top-left corner. It may have fractions.
struct PixelWindow {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;
};

/// One direction of a raster on the tiled map.
struct RasterAxis {
    double first_edge = 0;       ///< In pixels from the edge of the map.
    double pixels_per_root = 1;  ///< Pixels along a root tile.
    int size = 0;

    /// The Position coordinate of a pixel coordinate.
    double place(double pixel) const { return (first_edge + pixel) / pixels_per_root; }

    /// The same stretch in `new_size` pixels.
    RasterAxis resized(int new_size) const;
};

/// Where a raster's pixels lie on the tiled map.
struct RasterFrame {
    Tiling tiling;
    RasterAxis x;
    RasterAxis y;

    /// Pixel centres on the posts of `level`, and `oversample` times as dense, around `extent`.
    /// Throws if a side would be too long for GDAL.
    static RasterFrame on_posts(const Surface& surface, const Extent& extent, int level,
                                std::int64_t oversample);

    /// The water mask's pixels on `level`, around `extent`.
    static RasterFrame on_water_mask(const Surface& surface, const Extent& extent, int level);

    Position position(double pixel_x, double pixel_y) const;

    /// The centres of `columns` by `rows` equal parts of `window`.
    Lattice lattice(const PixelWindow& window, int columns, int rows) const;

    /// As GDAL defines it.
    std::array<double, 6> geotransform() const;
};

/// The tiles of `level` where the tileset has its own data. `bounds` may trim a side by less than a
/// tile; further off than that, it is taken to be wrong.
Extent default_extent(const Surface& surface, int level, const std::optional<LonLatBox>& bounds);

/// The most that RasterFrame::on_posts can oversample, and still suit GDAL and QGIS.
std::int64_t largest_oversample(const Surface& surface, const Extent& extent, int level);

}  // namespace cesium_terrain
