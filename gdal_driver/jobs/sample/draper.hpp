#pragma once

#include <ogr_geometry.h>

#include <memory>
#include <span>
#include <vector>

#include "gdal_driver/host/crs.hpp"
#include "gdal_driver/inputs/tilesets/tileset_dataset.hpp"

namespace cesium_terrain {

struct Vertices {
    std::vector<double> x;
    std::vector<double> y;

    void add(double new_x, double new_y) {
        x.push_back(new_x);
        y.push_back(new_y);
    }
};

/// Lays points and geometries of one CRS on a terrain.
class Draper {
public:
    /// Without a CRS, coordinates are longitudes and latitudes.
    Draper(const TilesetDataset& terrain, const OGRSpatialReference* crs);

    const OGRSpatialReference& crs() const { return crs_; }

    /// Throws if the CRS was assumed and these cannot be degrees.
    void check_range(double x, double y) const;

    /// NaN where there is no terrain.
    std::vector<double> heights_m(Vertices points) const;

    /// Gives each geometry the terrain's Z, with a vertex wherever a line passes from one triangle
    /// to the next. One that leaves the terrain stays as it was; their number is returned. Nulls
    /// are passed over.
    std::size_t drape(std::span<std::unique_ptr<OGRGeometry>> geometries) const;

private:
    Vertices in_cells(Vertices points) const;
    void add_crossings(OGRSimpleCurve& line) const;

    const TilesetDataset& terrain_;
    bool crs_is_assumed_;
    OGRSpatialReference crs_;
    Reprojection to_lon_lat_;
};

}  // namespace cesium_terrain
