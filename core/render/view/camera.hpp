// World space, and the camera that looks at it. World space is a view's model space: metres east,
// north and up from a point on the ellipsoid. Everything stays in doubles until it is on the
// screen, so nothing jitters at street level.
#pragma once

#include "core/geo/ground_frame.hpp"
#include "core/light/sun.hpp"

namespace cesium_terrain {

/// The ground is cut into patches along a graticule. Near a pole those would be countless slivers,
/// so there the graticule is rotated to put the pole at its own longitude 0 and latitude 0.
class World {
public:
    World(Vec2 lon_lat_deg, double exaggeration);

    /// 1 or -1 if the graticule is turned for the North or the South Pole, and otherwise 0.
    int pole() const { return pole_; }

    /// Between the graticule's degrees and true ones.
    Vec2 from_graticule(Vec2 degrees) const;
    Vec2 to_graticule(Vec2 lon_lat_deg) const;

    const glm::dmat3& axes() const { return axes_; }
    double exaggeration() const { return exaggeration_; }

    /// From degrees and a true height.
    Vec3 point(const Vec3& lon_lat_height) const {
        return (Ellipsoid().point(lon_lat_height.x, lon_lat_height.y,
                                  lon_lat_height.z * exaggeration_) -
                origin_) *
               axes_;
    }

    Vec3 lon_lat_height(const Vec3& point) const {
        return Ellipsoid().lon_lat_height(origin_ + axes_ * point) / Vec3(1, 1, exaggeration_);
    }

    /// The graticule's east, north and up at a place on it, as columns of world directions.
    glm::dmat3 graticule_axes(Vec2 degrees) const {
        return glm::transpose(axes_) * turn_ * axes_at(degrees.x, degrees.y);
    }

private:
    Vec3 origin_;
    glm::dmat3 axes_;
    double exaggeration_;
    int pole_ = 0;
    glm::dmat3 turn_{1};  ///< From the graticule's Earth-centred axes to the true ones.
};

/// Straight lines in world space.
using Segments = std::vector<std::array<Vec3, 2>>;

struct Lens {
    glm::ivec2 size{1920, 1080};
    double field_of_view_deg = 40;  ///< From left to right.
    bool is_orthographic = false;
};

class Camera {
public:
    /// Looks along `facing` at a point `distance_m` away, where both projections have one scale.
    Camera(const Vec3& eye, SkyAngles facing, double distance_m, const Lens& lens);

    /// The least distance from `target` at which all the points are in the picture.
    static double distance_to_fit(std::span<const Vec3> points, const Vec3& target,
                                  SkyAngles facing, const Lens& lens);

    bool operator==(const Camera&) const = default;

    const Vec3& eye() const { return eye_; }
    glm::ivec2 size() const { return size_; }
    bool is_orthographic() const { return is_orthographic_; }
    double distance_m() const { return distance_m_; }
    static constexpr double near_m = 0.1;

    /// The same view with `factor` times as many pixels along each side.
    Camera scaled(double factor) const;

    /// View space is in metres from the eye: to the right, down and ahead.
    Vec3 to_view(const Vec3& point) const { return (point - eye_) * axes_; }

    /// Pixels and nearness, for a point that is beyond the near plane.
    Vec3 to_screen(const Vec3& view) const {
        const double inverse = 1 / view.z;
        const double scale = is_orthographic_ ? focal_px_ / distance_m_ : focal_px_ * inverse;
        return {centre_ + Vec2(view) * scale, is_orthographic_ ? distance_m_ - view.z : inverse};
    }

    /// The inverse of to_screen().
    Vec3 from_screen(const Vec3& screen) const {
        const double depth_m = is_orthographic_ ? distance_m_ - screen.z : 1 / screen.z;
        return {(Vec2(screen) - centre_) * pixel_size_m(depth_m), depth_m};
    }

    /// Its columns are right, down and ahead, in world space.
    const glm::dmat3& axes() const { return axes_; }

    double pixel_size_m(double depth_m) const {
        return (is_orthographic_ ? distance_m_ : depth_m) / focal_px_;
    }
    /// Whether any of a sphere may be in the picture.
    bool may_see(const Vec3& centre, double radius_m) const;
    /// Whether it may also be at least so many pixels across.
    bool may_span(const Vec3& centre, double radius_m, double pixels) const;

private:
    Vec3 eye_;
    glm::dmat3 axes_;
    glm::ivec2 size_;
    Vec2 centre_;
    double focal_px_;
    double distance_m_;
    bool is_orthographic_;
};

}  // namespace cesium_terrain
