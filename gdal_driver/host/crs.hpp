// Coordinate reference systems, and moving points between them.
#pragma once

#include <ogr_spatialref.h>

#include <memory>
#include <span>
#include <string>

namespace cesium_terrain {

// Every CRS here has east or longitude first, as geotransforms and geometries do.

OGRSpatialReference crs_from_epsg(int code);

/// From anything that GDAL's tools take: EPSG:2056, WKT, a PROJ string or a file.
OGRSpatialReference crs_from_user(const std::string& definition);

/// Without its vertical part.
OGRSpatialReference horizontal_part(const OGRSpatialReference& crs);

/// The metres in one unit of a geometry's Z: that of the vertical part, or else of x and y.
double z_unit_of(const OGRSpatialReference& crs);

/// Whether it has a third axis, and that counts depths.
bool points_down(const OGRSpatialReference& crs);

std::string to_wkt(const OGRSpatialReference& crs);

/// A definition that is the same for the same file in every run. The notes in a full WKT depend on
/// what the thread has parsed before.
std::string definition_of(const OGRSpatialReference& crs);

/// Moves points from one CRS to another, leaving heights alone. Not for several threads at once.
class Reprojection {
public:
    Reprojection(const OGRSpatialReference& from, const OGRSpatialReference& to);

    bool is_identity() const { return !transform_; }

    /// In place. A point that cannot be moved becomes NaN.
    void apply(std::span<double> x, std::span<double> y) const;

private:
    std::unique_ptr<OGRCoordinateTransformation> transform_;
};

}  // namespace cesium_terrain
