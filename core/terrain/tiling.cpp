#include "core/terrain/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cesium_terrain {
namespace {

using std::numbers::pi;
constexpr double half_equator_m = pi * earth_radius_m;

}  // namespace

bool Tiling::contains(const TileKey& key) const {
    return key.level >= 0 && key.level <= max_level && key.x >= 0 && key.x < columns(key.level) &&
           key.y >= 0 && key.y < rows(key.level);
}

double Tiling::east_of(double lon_deg) const {
    const double lon_rad = lon_deg * radians_per_degree;
    if (is_geographic()) {
        return (lon_rad + pi) / pi;
    }
    return (lon_rad * earth_radius_m + half_equator_m) / (2 * half_equator_m);
}

double Tiling::south_of(double lat_deg) const {
    const double lat_rad = lat_deg * radians_per_degree;
    if (is_geographic()) {
        return (pi / 2 - lat_rad) / pi;
    }
    if (std::abs(lat_deg) > 90) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    const double sine = std::sin(lat_rad);
    const double y_m = 0.5 * std::log((1 + sine) / (1 - sine)) * earth_radius_m;
    return (half_equator_m - y_m) / (2 * half_equator_m);
}

double Tiling::round_south(double south) const {
    // No Mercator row but the equator has a latitude that could be written exactly.
    return is_geographic() ? south_of(lat_deg(south)) : south;
}

double Tiling::lat_deg(double south) const {
    if (is_geographic()) {
        return 90 - south * 180;
    }
    return std::atan(std::sinh(pi * (1 - 2 * south))) / radians_per_degree;
}

Extent Tiling::extent_of(const LonLatBox& box) const {
    const auto corner = [this](double lon, double lat) {
        return Position{east_of(std::clamp(lon, -180.0, 180.0)),
                        std::clamp(south_of(std::clamp(lat, -90.0, 90.0)), 0.0, 1.0)};
    };
    return {corner(box.west_deg, box.north_deg), corner(box.east_deg, box.south_deg)};
}

double Tiling::root_size() const {
    return is_geographic() ? 180 : 2 * half_equator_m;
}

}  // namespace cesium_terrain
