// How the world is cut into tiles, and conversions between degrees and places among the tiles.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <numbers>

namespace cesium_terrain {

inline constexpr int max_level = 30;
inline constexpr double radians_per_degree = std::numbers::pi / 180;
inline constexpr double earth_radius_m = 6378137;

/// How many tiles of `level` lie along one side of a root tile.
constexpr double tiles_per_root(int level) {
    return double(std::int64_t{1} << level);
}

/// A tile. Rows count from the north here, whatever the files call them.
struct TileKey {
    int level = 0;
    std::int64_t x = 0;
    std::int64_t y = 0;

    /// 0 to 3 are south-west, south-east, north-west and north-east: the bits of a child mask.
    TileKey child(int index) const { return {level + 1, 2 * x + index % 2, 2 * y + 1 - index / 2}; }
    TileKey parent() const { return {level - 1, x / 2, y / 2}; }
    auto operator<=>(const TileKey&) const = default;
};

struct TileKeyHash {
    std::size_t operator()(const TileKey& key) const {
        return (std::uint64_t(key.x) << 32 | std::uint64_t(key.y)) * 0x9E3779B97F4A7C15 + key.level;
    }
};

/// A place on the tiled map, in root tiles east and south of its north-west corner.
struct Position {
    double east = 0;
    double south = 0;
};

/// A rectangle in the units of Position. Across 180 degrees, it runs past the map's east edge.
struct Extent {
    Position north_west;
    Position south_east;
};

struct LonLatBox {
    double west_deg = 0;
    double south_deg = 0;
    double east_deg = 0;
    double north_deg = 0;
};

enum class Projection { geographic, web_mercator };

class Tiling {
public:
    Tiling() : Tiling(Projection::geographic) {}
    explicit Tiling(Projection projection);

    /// Over west, south, east and north in the units of the CRS, as ArcGIS services have it.
    Tiling(Projection projection, const std::array<double, 4>& sides);

    bool operator==(const Tiling&) const = default;

    bool is_geographic() const { return projection_ == Projection::geographic; }
    int epsg_code() const { return is_geographic() ? 4326 : 3857; }

    std::int64_t columns(int level) const { return rows(level) * (is_geographic() ? 2 : 1); }
    static std::int64_t rows(int level) { return std::int64_t{1} << level; }
    bool contains(const TileKey& key) const;
    double east_edge() const { return double(columns(0)); }
    Extent world() const { return {{0, 0}, {east_edge(), 1}}; }

    /// Whether the map's east edge is its west edge.
    bool circles_globe() const;
    bool is_crossed_by(const Extent& extent) const { return extent.south_east.east > east_edge(); }

    /// Where a longitude and latitude lie. These round as CesiumJS does, in radians, because the
    /// last bit decides which of two tiles answers on their border.
    double east_of(double lon_deg) const;
    double south_of(double lat_deg) const;

    /// Rounds a pixel's exact Position as east_of() and south_of() would round its degrees.
    double round_east(double east) const { return east_of(lon_deg(east)); }
    double round_south(double south) const;

    double lon_deg(double east) const;
    double lat_deg(double south) const;

    /// The part of `box` that is on the map.
    Extent extent_of(const LonLatBox& box) const;

    /// The same for a box that may cross 180 degrees: its east is less than its west, or over 180.
    Extent extent_across(LonLatBox box) const;

    /// A Position's coordinates in the units of the CRS.
    double x_of(double east) const { return west_ + east * root_width(); }
    double y_of(double south) const { return north_ - south * root_height(); }
    double root_width() const { return width_ / double(columns(0)); }
    double root_height() const { return height_; }

private:
    Projection projection_;
    double west_;
    double north_;
    double width_;
    double height_;
};

}  // namespace cesium_terrain
