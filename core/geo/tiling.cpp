#include "core/geo/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cesium_terrain {
namespace {

using std::numbers::pi;
constexpr double half_equator_m = pi * earth_radius_m;

}  // namespace

Tiling::Tiling(Projection projection)
    : Tiling(projection,
             projection == Projection::geographic
                 ? std::array<double, 4>{-180, -90, 180, 90}
                 : std::array{-half_equator_m, -half_equator_m, half_equator_m, half_equator_m}) {}

Tiling::Tiling(Projection projection, const std::array<double, 4>& sides)
    : projection_(projection),
      west_(sides[0]),
      north_(sides[3]),
      width_(sides[2] - sides[0]),
      height_(sides[3] - sides[1]) {}

bool Tiling::contains(const TileKey& key) const {
    return key.level >= 0 && key.level <= max_level && key.x >= 0 && key.x < columns(key.level) &&
           key.y >= 0 && key.y < rows(key.level);
}

double Tiling::east_of(double lon_deg) const {
    const double lon_rad = lon_deg * radians_per_degree;
    if (is_geographic()) {
        return (lon_rad - west_ * radians_per_degree) / (width_ / 2 * radians_per_degree);
    }
    return (lon_rad * earth_radius_m - west_) / width_;
}

double Tiling::south_of(double lat_deg) const {
    const double lat_rad = lat_deg * radians_per_degree;
    if (is_geographic()) {
        return (north_ * radians_per_degree - lat_rad) / (height_ * radians_per_degree);
    }
    if (std::abs(lat_deg) > 90) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    const double sine = std::sin(lat_rad);
    const double y_m = 0.5 * std::log((1 + sine) / (1 - sine)) * earth_radius_m;
    return (north_ - y_m) / height_;
}

double Tiling::round_south(double south) const {
    // No Mercator row but the equator has a latitude that could be written exactly.
    return is_geographic() ? south_of(lat_deg(south)) : south;
}

double Tiling::lon_deg(double east) const {
    // In this order, the world's borders and posts come out exact.
    const double degrees_per_root = is_geographic() ? root_width() : width_ / half_equator_m * 180;
    return (is_geographic() ? west_ : west_ / half_equator_m * 180) + east * degrees_per_root;
}

double Tiling::lat_deg(double south) const {
    if (is_geographic()) {
        return y_of(south);
    }
    return std::atan(std::sinh(y_of(south) / earth_radius_m)) / radians_per_degree;
}

Extent Tiling::extent_of(const LonLatBox& box) const {
    const auto corner = [this](double lon, double lat) {
        return Position{std::clamp(east_of(lon), 0.0, double(columns(0))),
                        std::clamp(south_of(std::clamp(lat, -90.0, 90.0)), 0.0, 1.0)};
    };
    return {corner(box.west_deg, box.north_deg), corner(box.east_deg, box.south_deg)};
}

Extent Tiling::extent_across(LonLatBox box) const {
    box.east_deg += box.east_deg < box.west_deg ? 360 : 0;
    if (!circles_globe() || box.east_deg - box.west_deg >= 360) {
        return extent_of(circles_globe() ? LonLatBox{-180, box.south_deg, 180, box.north_deg}
                                         : box);
    }
    const double turn_deg = 360 * std::floor((box.west_deg + 180) / 360);
    box.west_deg -= turn_deg;
    box.east_deg -= turn_deg;
    Extent extent = extent_of(box);
    if (box.east_deg > 180) {
        extent.south_east.east = east_edge() + east_of(box.east_deg - 360);
    }
    return extent;
}

bool Tiling::circles_globe() const {
    constexpr double tolerance_deg = 1e-6;  // ArcGIS services round the world's width.
    return std::abs(lon_deg(east_edge()) - lon_deg(0) - 360) < tolerance_deg;
}

}  // namespace cesium_terrain
