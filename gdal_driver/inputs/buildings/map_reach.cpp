#include "gdal_driver/inputs/buildings/map_reach.hpp"

#include "gdal_driver/host/crs_geometry.hpp"

namespace cesium_terrain {
namespace {

/// As far as a tower of 400 m shades with the sun 5 degrees high.
constexpr double shadow_reach_m = 5000;

/// No roof is taken to be higher than this above the map, which shortens a high sun's reach.
constexpr double highest_roof_m = 1000;

/// For outlines whose parts are on the map, and for the turning of the sun across a map.
constexpr double margin_m = 250;

/// On a larger map, the default resolution depends on the size of the usual building.
constexpr double small_map_m = 400;

/// East and north from a place to the farthest building that can shade it from `sun`.
Vec2 farthest_caster_m(const Vec3& sun) {
    const double level = glm::length(Vec2(sun));
    return Vec2(sun) / std::max(level / shadow_reach_m, sun.z / highest_roof_m);
}

/// Places around the reach, in pixels of `map`. Nothing if some of the map is off the globe.
std::optional<std::vector<Vec2>> outline_of(const MapReach& reach, const MapGrid& map) {
    const CrsGeometry geometry(map, North::true_north);
    const glm::dmat2 metres = geometry.frame_at(map.centre_pixel()).metres_per_pixel;
    const Vec2 size_m(glm::length(metres[0]) * map.width, glm::length(metres[1]) * map.height);
    if (!reach.has_given_resolution && std::max(size_m.x, size_m.y) > small_map_m) {
        return std::nullopt;
    }
    const std::optional<Sun>& sun = reach.sun;
    const double around_m = margin_m +
                            (reach.may_turn ? glm::length(size_m) / std::numbers::sqrt2 : 0) +
                            (reach.has_shadows && !sun ? shadow_reach_m : 0);

    std::vector<Vec2> places;
    constexpr int side = 9;
    const SampleWindow spread{Vec2(0), Vec2(map.width, map.height) / (side - 1.0), side, side};
    for (const Vec2& place : spread.places()) {
        const GroundFrame frame = geometry.frame_at(place);
        if (!frame.is_valid()) {
            return std::nullopt;
        }
        const Vec2 sunward_m = sun ? farthest_caster_m(sun->seen_from(frame.axes)) : Vec2(0);
        for (const Vec2& corner : {Vec2(-1, -1), Vec2(-1, 1), Vec2(1, -1), Vec2(1, 1)}) {
            for (const Vec2& offset_m : {corner * around_m, corner * around_m + sunward_m}) {
                places.push_back(place + glm::inverse(frame.metres_per_pixel) * offset_m);
            }
        }
    }
    return places;
}

}  // namespace

std::optional<Box> MapReach::box_in(const MapGrid& coordinates) const {
    MapGrid placed = map;
    if (follows_buildings) {
        placed.crs = coordinates.crs;
    }
    auto places = placed.crs.IsEmpty() == coordinates.crs.IsEmpty() ? outline_of(*this, placed)
                                                                    : std::nullopt;
    if (!places) {
        return std::nullopt;
    }
    GridMapping(placed, coordinates).apply(*places);
    const Box box = box_of(*places);
    const double turn = coordinates.pixels_per_turn();
    const bool is_whole =
        std::ranges::all_of(*places, [](Vec2 place) { return std::isfinite(place.x + place.y); });
    // Around a pole or across the antimeridian, the box would be the wrong one.
    return is_whole && (turn == 0 || box.size().x < turn / 4) ? std::optional(box) : std::nullopt;
}

}  // namespace cesium_terrain
