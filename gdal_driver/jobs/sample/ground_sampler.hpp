// Lays points and OGR geometries of one CRS on a terrain's height field.
#pragma once

#include <ogr_geometry.h>

#include "gdal_driver/inputs/rasters/terrain_input.hpp"

namespace cesium_terrain {

class GroundSampler {
public:
    /// `given_crs` takes the place of `own_crs` unless it is empty. Without either, coordinates are
    /// longitudes and latitudes. `context` outlives this.
    GroundSampler(const TerrainInput& terrain, const std::string& given_crs,
                  const OGRSpatialReference* own_crs, const Context& context);

    const OGRSpatialReference& crs() const { return crs_; }
    const Workers& workers() const { return workers_; }

    /// Throws if the CRS was assumed and these cannot be degrees.
    void check_range(Vec2 point) const;

    /// NaN where there is no terrain.
    LargeVector<double> heights_m(LargeVector<Vec2> points) const {
        return field_->precise_heights_at(std::move(points), workers_);
    }

    /// Gives each geometry the terrain's Z, with a vertex wherever a line passes from one triangle
    /// to the next. One that leaves the terrain stays as it was; their number is returned. Nulls
    /// are passed over.
    std::size_t drape(std::span<std::unique_ptr<OGRGeometry>> geometries) const;

private:
    void add_crossings(OGRSimpleCurve& line) const;

    bool crs_is_assumed_;
    OGRSpatialReference crs_;
    std::unique_ptr<HeightField> field_;
    const Workers& workers_;
};

}  // namespace cesium_terrain
