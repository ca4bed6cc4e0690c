#include "core/geo/ground_frame.hpp"

#include "core/geo/tiling.hpp"

namespace cesium_terrain {

GroundFrame GroundFrame::between(const Vec3& left, const Vec3& right, const Vec3& top,
                                 const Vec3& bottom, const Vec3& up) {
    const Vec3 east = glm::normalize(up.x == 0 && up.y == 0 ? Vec3(0, 1, 0) : Vec3(-up.y, up.x, 0));
    const glm::dmat3 axes(east, glm::cross(up, east), up);
    return {{Vec2((right - left) * axes), Vec2((bottom - top) * axes)}, axes};
}

bool GroundFrame::is_valid() const {
    const double longest =
        std::max(glm::length(metres_per_pixel[0]), glm::length(metres_per_pixel[1]));
    return pixel_size_m() > 1e-3 * longest;
}

GroundFrame GroundFrame::with_north_along(Vec2 pixels) const {
    const Vec2 north = glm::normalize(metres_per_pixel * pixels);
    const glm::dmat2 turn(Vec2(north.y, -north.x), north);
    return {glm::transpose(turn) * metres_per_pixel, axes * glm::dmat3(turn)};
}

GroundFrame GroundFrame::scaled(Vec2 step) const {
    return {{metres_per_pixel[0] * step.x, metres_per_pixel[1] * step.y}, axes};
}

double GroundFrame::pixel_size_m() const {
    return std::sqrt(std::abs(glm::determinant(metres_per_pixel)));
}

Vec3 Ellipsoid::point(double lon_deg, double lat_deg, double height_m) const {
    const Vec3 up = axes_at(lon_deg, lat_deg)[2];
    const double to_axis_m =
        equatorial_radius_m / std::sqrt(1 - squared_eccentricity * up.z * up.z);
    return up * (Vec3(1, 1, 1 - squared_eccentricity) * to_axis_m + height_m);
}

Vec3 Ellipsoid::lon_lat_height(const Vec3& point) const {
    const double from_axis_m = std::hypot(point.x, point.y);
    double lat = std::atan2(point.z, from_axis_m * (1 - squared_eccentricity));
    double to_axis_m = equatorial_radius_m;
    for (int round = 0; round < 4; ++round) {  // Each round gains over two digits.
        to_axis_m = equatorial_radius_m /
                    std::sqrt(1 - squared_eccentricity * std::sin(lat) * std::sin(lat));
        lat = std::atan2(point.z + squared_eccentricity * to_axis_m * std::sin(lat), from_axis_m);
    }
    return {std::atan2(point.y, point.x) / radians_per_degree, lat / radians_per_degree,
            from_axis_m * std::cos(lat) + point.z * std::sin(lat) -
                equatorial_radius_m * equatorial_radius_m / to_axis_m};
}

glm::dmat3 axes_at(double lon_deg, double lat_deg) {
    const double sin_lon = std::sin(lon_deg * radians_per_degree);
    const double cos_lon = std::cos(lon_deg * radians_per_degree);
    const double sin_lat = std::sin(lat_deg * radians_per_degree);
    const double cos_lat = std::cos(lat_deg * radians_per_degree);
    return {Vec3(-sin_lon, cos_lon, 0), Vec3(-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat),
            Vec3(cos_lat * cos_lon, cos_lat * sin_lon, sin_lat)};
}

Vec2 lon_lat_of(const glm::dmat3& axes) {
    const Vec3& up = axes[2];
    return Vec2(std::atan2(up.y, up.x), std::atan2(up.z, glm::length(Vec2(up)))) /
           radians_per_degree;
}

}  // namespace cesium_terrain
