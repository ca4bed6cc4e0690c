// Where a raster's pixels are, and how to move points from one raster's pixels to another's.
#pragma once

#include <ogr_spatialref.h>

#include <span>
#include <vector>

#include "core/base/pool.hpp"
#include "core/base/workers.hpp"
#include "core/geo/geometry.hpp"
#include "core/geo/tiling.hpp"
#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/crs.hpp"

namespace cesium_terrain {

/// Where a raster's pixels are. With an empty CRS, its units are taken to be metres.
struct MapGrid {
    OGRSpatialReference crs = OGRSpatialReference();
    GeoTransform transform{0, 1, 0, 0, 0, -1};
    int width = 1;
    int height = 1;

    /// Throws if the dataset has no geotransform.
    static MapGrid of(GDALDataset& dataset);

    /// A pixel's steps along x and y, as columns.
    glm::dmat2 pixel_steps() const {
        return {transform[1], transform[4], transform[2], transform[5]};
    }
    Vec2 origin() const { return {transform[0], transform[3]}; }
    Vec2 to_crs(Vec2 pixel) const { return origin() + pixel_steps() * pixel; }
    Vec2 centre_pixel() const { return Vec2(width, height) / 2.0; }

    /// The grid of the whole pixels around a box of its own, which may reach beyond it.
    MapGrid part(const Box& pixels) const;

    /// The same area in another number of pixels.
    MapGrid resized(glm::ivec2 size) const {
        MapGrid other{crs, transform, size.x, size.y};
        for (const int i : {1, 4}) {
            other.transform[i] = transform[i] * width / size.x;
            other.transform[i + 1] = transform[i + 1] * height / size.y;
        }
        return other;
    }

    /// The pixels along x after which the Earth repeats, in degrees or Web Mercator; otherwise 0.
    double pixels_per_turn() const;

    /// Whether it has all longitudes, or nearly.
    bool circles_globe() const;

    /// A box of its pixel coordinates, moved by whole turns to as near its middle as it gets.
    Box on_own_turn(const Box& box) const;

    /// Pixel coordinates spread over the whole grid, edges included.
    std::vector<Vec2> spread() const;
};

/// Whether two places are within a pixel of each other, whole turns aside.
inline bool is_same_pixel(Vec2 a, Vec2 b, double pixels_per_turn) {
    return glm::distance(Vec2(turned_towards(a.x, b.x, pixels_per_turn), a.y), b) < 1;
}

/// Takes pixel coordinates of one grid to another's. Not for several threads at once.
class GridMapping {
public:
    GridMapping(const MapGrid& from, const MapGrid& to);

    bool is_affine() const { return reprojection_.is_identity(); }

    /// In place. A point that cannot be moved becomes NaN.
    void apply(std::span<Vec2> points) const;

private:
    glm::dmat2 from_steps_;
    Vec2 from_origin_;
    Reprojection reprojection_;
    glm::dmat2 to_inverse_;
    Vec2 to_origin_;
};

/// A GridMapping for any number of threads. Making one for a further thread takes a while.
class SharedMapping {
public:
    SharedMapping(const MapGrid& from, const MapGrid& to);

    bool is_affine() const { return is_affine_; }
    void apply(std::span<Vec2> points) const;
    /// Leaves z alone.
    void apply(std::span<Vec3> points) const;
    void apply(std::span<Vec2> points, const Workers& workers) const;

private:
    mutable Pool<GridMapping> mappings_;
    bool is_affine_;
};

/// A grid whose pixel coordinates are the CRS's own.
MapGrid coordinates_of(const OGRSpatialReference& crs);

/// A grid whose pixel coordinates count `per_tile` steps to each tile of a level.
MapGrid level_grid(const Tiling& tiling, int level, int per_tile);

}  // namespace cesium_terrain
