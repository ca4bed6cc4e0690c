#include "core/render/view/camera.hpp"

#include "core/geo/tiling.hpp"

namespace cesium_terrain {
namespace {

Vec2 turned(const glm::dmat3& turn, Vec2 degrees) {
    const Vec3 up = turn * axes_at(degrees.x, degrees.y)[2];
    return Vec2(std::atan2(up.y, up.x), std::atan2(up.z, std::hypot(up.x, up.y))) /
           radians_per_degree;
}

}  // namespace

World::World(Vec2 lon_lat_deg, double exaggeration)
    : origin_(Ellipsoid().point(lon_lat_deg.x, lon_lat_deg.y)),
      axes_(axes_at(lon_lat_deg.x, lon_lat_deg.y)),
      exaggeration_(exaggeration) {
    if (constexpr double polar_deg = 84; std::abs(lon_lat_deg.y) > polar_deg) {
        pole_ = lon_lat_deg.y > 0 ? 1 : -1;
        turn_ = {Vec3(0, 0, pole_), Vec3(0, pole_, 0), Vec3(-1, 0, 0)};
    }
}

Vec2 World::from_graticule(Vec2 degrees) const {
    return pole_ == 0 ? degrees : turned(turn_, degrees);
}

Vec2 World::to_graticule(Vec2 lon_lat_deg) const {
    return pole_ == 0 ? lon_lat_deg : turned(glm::transpose(turn_), lon_lat_deg);
}

Camera::Camera(const Vec3& eye, SkyAngles facing, double distance_m, const Lens& lens)
    : eye_(eye),
      size_(lens.size),
      centre_((Vec2(lens.size) - 1.0) / 2.0),
      focal_px_(lens.size.x / 2.0 / std::tan(lens.field_of_view_deg / 2 * radians_per_degree)),
      distance_m_(distance_m),
      is_orthographic_(lens.is_orthographic) {
    const Vec3 right = SkyAngles{facing.azimuth_deg + 90, 0}.direction();
    axes_ = {right, glm::cross(facing.direction(), right), facing.direction()};
}

double Camera::distance_to_fit(std::span<const Vec3> points, const Vec3& target, SkyAngles facing,
                               const Lens& lens) {
    const Camera at_target(target, facing, 1, lens);
    double distance_m = 1;
    for (const Vec3& point : points) {
        const Vec3 view = at_target.to_view(point);
        const Vec2 needed_m = glm::abs(Vec2(view)) * at_target.focal_px_ / (Vec2(lens.size) / 2.0);
        distance_m = std::max(
            distance_m, std::max(needed_m.x, needed_m.y) - (lens.is_orthographic ? 0 : view.z));
    }
    return distance_m;
}

Camera Camera::scaled(double factor) const {
    Camera other = *this;
    other.size_ = glm::ceil(Vec2(size_) * factor);
    other.centre_ = (centre_ + 0.5) * factor - 0.5;
    other.focal_px_ *= factor;
    return other;
}

bool Camera::may_span(const Vec3& centre, double radius_m, double pixels) const {
    // Perspective magnifies what is off the axis.
    const Vec3 view = to_view(centre);
    const double magnification = is_orthographic_ ? 1 : glm::length(view) / std::abs(view.z);
    return 2 * radius_m * magnification >= pixels * pixel_size_m(view.z - radius_m) &&
           may_see(centre, radius_m);
}

bool Camera::may_see(const Vec3& centre, double radius_m) const {
    const Vec3 view = to_view(centre);
    const Vec2 half = Vec2(size_) / 2.0;
    const Vec2 slack =
        is_orthographic_ ? Vec2(1) : glm::sqrt(1.0 + half * half / (focal_px_ * focal_px_));
    return view.z > -radius_m &&
           glm::all(
               glm::lessThan(glm::abs(Vec2(view)), half * pixel_size_m(view.z) + slack * radius_m));
}

}  // namespace cesium_terrain
