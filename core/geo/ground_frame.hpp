// Ties raster space to the Earth: the ellipsoid, and the size and bearing of a pixel on it.
#pragma once

#include "core/geo/geometry.hpp"

namespace cesium_terrain {

/// What the pixels of raster space are on the ground, at one place.
struct GroundFrame {
    /// Its columns are the metres east and north that one pixel along x, and along y, stands for.
    glm::dmat2 metres_per_pixel{1, 0, 0, -1};

    /// Its columns are east, north and up, as seen from the centre of the Earth.
    glm::dmat3 axes{1};

    /// From the Earth-centred places of the four edge midpoints of a pixel, and the vertical.
    static GroundFrame between(const Vec3& left, const Vec3& right, const Vec3& top,
                               const Vec3& bottom, const Vec3& up);

    /// False off the globe, and where a projection is singular.
    bool is_valid() const;

    /// The same frame with its north turned to follow a direction that is given in pixels.
    GroundFrame with_north_along(Vec2 pixels) const;

    /// The same frame for samples that are `step` pixels apart.
    GroundFrame scaled(Vec2 step) const;

    /// The side of a square with a pixel's area.
    double pixel_size_m() const;
};

/// The frames of a scene. Called from several threads at once.
class GroundGeometry {
public:
    virtual ~GroundGeometry() = default;
    virtual Grid<GroundFrame> frames(const SampleWindow& window) const = 0;

    GroundFrame frame_at(Vec2 pixel) const { return frames({pixel, Vec2(1), 1, 1}).at(0, 0); }
};

/// An ellipsoid of revolution; WGS 84 unless told otherwise.
struct Ellipsoid {
    double equatorial_radius_m = 6378137;
    double squared_eccentricity = 6.69437999014e-3;

    Vec3 point(double lon_deg, double lat_deg, double height_m = 0) const;

    /// The inverse of point(), for places that are not deep inside.
    Vec3 lon_lat_height(const Vec3& point) const;
};

/// East, north and up at a longitude and latitude, as columns.
glm::dmat3 axes_at(double lon_deg, double lat_deg);

/// The inverse of axes_at(), in degrees.
Vec2 lon_lat_of(const glm::dmat3& axes);

}  // namespace cesium_terrain
