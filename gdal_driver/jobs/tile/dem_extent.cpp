#include "gdal_driver/jobs/tile/dem_extent.hpp"

#include <algorithm>
#include <cmath>

#include "core/tiler/tile_draft.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/map_grid.hpp"

namespace cesium_terrain {
namespace {

constexpr LonLatBox nowhere{180, 90, 180, -90};

/// Whether every part of the grid is a place on Earth.
bool is_all_on_globe(const MapGrid& grid, const MapGrid& degrees) {
    const std::vector<Vec2> pixels = grid.spread();
    std::vector<Vec2> back = pixels;
    GridMapping(grid, degrees).apply(back);
    GridMapping(degrees, grid).apply(back);
    return std::equal(
        back.begin(), back.end(), pixels.begin(),
        [turn = grid.pixels_per_turn()](Vec2 a, Vec2 b) { return is_same_pixel(a, b, turn); });
}

LonLatBox bounds_of_border(const MapGrid& grid) {
    std::vector<Vec2> corners = grid.spread();
    GridMapping(grid, coordinates_of(grid.crs)).apply(corners);
    const Box box = box_of(corners);
    const OGRSpatialReference degrees = crs_from_epsg(4326);
    const ErrorTrap trap;
    const std::unique_ptr<OGRCoordinateTransformation> transform(
        OGRCreateCoordinateTransformation(&grid.crs, &degrees));
    constexpr int points_per_side = 256;
    LonLatBox b;
    trap.check(transform != nullptr);
    if (transform->TransformBounds(box.low.x, box.low.y, box.high.x, box.high.y, &b.west_deg,
                                   &b.south_deg, &b.east_deg, &b.north_deg, points_per_side) == 0 ||
        b.south_deg > 90 || b.north_deg < -90) {
        return nowhere;
    }
    // Where a projection's two ends meet, the points along its sides leave a gap, or no span at
    // all.
    const double span_deg = b.east_deg - b.west_deg + (b.west_deg > b.east_deg ? 360 : 0);
    const double gap_deg = grid.crs.IsProjected() != 0 ? 3.0 * 360 / points_per_side : 1e-9;
    const bool circles_earth = span_deg > 360 - gap_deg || span_deg < 1e-10;
    const auto wrapped = [](double lon) {
        return std::abs(lon) <= 180 ? lon : std::remainder(lon, 360);
    };
    return {circles_earth ? -180 : wrapped(b.west_deg), std::max(b.south_deg, -90.0),
            circles_earth ? 180 : wrapped(b.east_deg), std::min(b.north_deg, 90.0)};
}

LonLatBox bounds_of(const MapGrid& grid) {
    LonLatBox b = bounds_of_border(grid);
    // The border of a map of the world may be mostly off the globe, so each degree is looked for.
    if (const MapGrid degrees{crs_from_epsg(4326), {-180, 1, 0, 90, 0, -1}, 360, 180};
        grid.crs.IsProjected() != 0 && !is_all_on_globe(grid, degrees)) {
        const Grid<Vec2> places = SampleWindow{Vec2(0.5), Vec2(1), 360, 180}.places();
        std::vector<Vec2> pixels(places.begin(), places.end());
        GridMapping(degrees, grid).apply(pixels);
        for (std::size_t i = 0; i < pixels.size(); ++i) {
            if (const Vec2 place = degrees.to_crs(places.data()[i]);
                pixels[i] == glm::clamp(pixels[i], Vec2(0), Vec2(grid.width, grid.height))) {
                const bool is_between = b.west_deg <= b.east_deg
                                            ? place.x >= b.west_deg && place.x <= b.east_deg
                                            : place.x >= b.west_deg || place.x <= b.east_deg;
                b = {is_between ? b.west_deg : -180,
                     std::min(b.south_deg, std::max(place.y - 1, -90.0)),
                     is_between ? b.east_deg : 180,
                     std::max(b.north_deg, std::min(place.y + 1, 90.0))};
            }
        }
    }
    if (b.south_deg > b.north_deg) {
        throw Error("lies nowhere on Earth in its CRS, ", grid.crs.GetName());
    }
    return b;
}

/// Points from corner to corner of a grid, so many `parts` apart.
std::vector<Vec2> points_on(const MapGrid& grid, int parts) {
    const Grid<Vec2> all =
        SampleWindow{Vec2(0), Vec2(grid.width, grid.height) / double(parts), parts + 1, parts + 1}
            .places();
    return {all.begin(), all.end()};
}

}  // namespace

DemExtent DemExtents::of(const MapGrid& grid, const std::string& definition) {
    if (grid.crs.IsEmpty() || grid.crs.IsLocal() != 0) {
        throw Error(
            "has no CRS that places it on Earth; assign one with gdal_translate -a_srs, or in a "
            "recipe");
    }
    std::unique_lock lock(mutex_);
    if (!to_degrees_.contains(definition)) {
        to_degrees_.try_emplace(definition, coordinates_of(grid.crs),
                                coordinates_of(crs_from_epsg(4326)));
    }
    const SharedMapping& mapping = to_degrees_.at(definition);
    lock.unlock();
    const auto in_degrees = [&](std::vector<Vec2> pixels) {
        std::ranges::transform(pixels, pixels.begin(),
                               [&](Vec2 pixel) { return grid.to_crs(pixel); });
        mapping.apply(pixels);
        return pixels;
    };

    // The sides of a small sheet are so nearly straight that a few points tell its bounds.
    const std::vector<Vec2> few = in_degrees(points_on(grid, 4));
    const Box box = box_of(few);
    const bool is_small =
        std::ranges::none_of(few, [](Vec2 point) { return std::isnan(point.x); }) &&
        glm::all(glm::lessThan(Vec2(box.size()), Vec2(0.25))) &&
        std::max(-box.low.x, box.high.x) <= 180 && std::max(-box.low.y, box.high.y) < 90;
    DemExtent extent{is_small ? LonLatBox{box.low.x, box.low.y, box.high.x, box.high.y}
                              : bounds_of(grid)};

    std::vector<Vec2> pairs;
    for (const Vec2& pixel : points_on(grid, is_small ? 2 : 20)) {
        const Vec2 inside = glm::min(pixel, Vec2(grid.width, grid.height) - 1.0);
        pairs.insert(pairs.end(), {inside + Vec2(0, 0.5), inside + Vec2(1, 0.5),
                                   inside + Vec2(0.5, 0), inside + Vec2(0.5, 1)});
    }
    pairs = in_degrees(std::move(pairs));
    const auto post_of = [this](Vec2 p) {
        return Vec2(tiling_.east_of(p.x), tiling_.south_of(p.y)) * double(tile_cells);
    };
    double finest = infinity;
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
        const double apart = glm::distance(post_of(pairs[i]), post_of(pairs[i + 1]));
        finest = apart > 0 ? std::min(finest, apart) : finest;
    }
    extent.level =
        int(std::clamp<double>(std::ceil(-std::log2(finest) - 1e-3), 0, deepest_written_level));
    const double unit_m = grid.crs.IsGeographic() != 0 ? grid.crs.GetAngularUnits() * earth_radius_m
                                                       : grid.crs.GetLinearUnits();
    extent.pixel_m =
        unit_m * std::min(glm::length(grid.pixel_steps()[0]), glm::length(grid.pixel_steps()[1]));
    return extent;
}

}  // namespace cesium_terrain
