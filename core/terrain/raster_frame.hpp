// Where a raster's pixels lie on the tiled map.
#pragma once

#include <array>
#include <cstdint>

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

struct RasterFrame {
    Tiling tiling;
    RasterAxis x;
    RasterAxis y;
    bool crosses_180 = false;  ///< Then its pixels past the map's east edge show the west.

    /// Whether GDAL can address the raster that `on_posts` gives without oversampling, and the one
    /// that `on_water_mask` gives.
    static bool posts_fit(const Surface& surface, const Extent& extent, int level);
    static bool water_mask_fits(const Extent& extent, int level);

    /// Pixel centres on the posts of `level`, and `oversample` times as dense, around `extent`.
    /// RGB terrain has its own pixels.
    /// Throws if a side would be too long for GDAL.
    static RasterFrame on_posts(const Surface& surface, const Extent& extent, int level,
                                std::int64_t oversample);

    /// The water mask's pixels on `level`, around `extent`.
    static RasterFrame on_water_mask(const Surface& surface, const Extent& extent, int level);

    Position position(double pixel_x, double pixel_y) const;

    /// Between a place on the raster, which may lie past the map's east edge, and one on the map.
    double onto_map(double east) const {
        return crosses_180 && !is_within(east, tiling.east_edge()) && east > 0
                   ? east - tiling.east_edge()
                   : east;
    }
    double onto_raster(double east) const {
        return crosses_180 && east < x.place(0) - position_tolerance ? east + tiling.east_edge()
                                                                     : east;
    }

    /// The centres of `columns` by `rows` equal parts of `window`.
    Lattice lattice(const PixelWindow& window, int columns, int rows) const;

    /// As GDAL defines it.
    std::array<double, 6> geotransform() const;
};

/// The most that RasterFrame::on_posts can oversample, and still suit GDAL and QGIS.
std::int64_t largest_oversample(const Surface& surface, const Extent& extent, int level);

}  // namespace cesium_terrain
