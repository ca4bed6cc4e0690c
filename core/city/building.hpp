// A building as a file gives it: its faces and what is said about it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/base/colour.hpp"
#include "core/geo/geometry.hpp"

namespace cesium_terrain {

/// Closed or not, wound either way.
using Ring = std::vector<Vec3>;

/// An outer ring, then its holes.
using Face = std::vector<Ring>;

/// Why a feature with an area is not drawn.
enum class Absence : std::uint8_t { none, underground, no_building };

/// What a building's tags say about its looks, as OpenStreetMap's Simple 3D Buildings have them.
struct Appearance {
    std::optional<Colour> wall_colour;
    std::optional<Colour> roof_colour;
    const struct RoofShape* roof_shape = nullptr;  ///< See roofs.hpp. Null if it is flat.
    std::optional<double> roof_height_m;
    std::optional<double> roof_direction_deg;  ///< Down its slope, clockwise from north.
    bool has_ridge_across = false;             ///< The ridge runs along the shorter side.
    bool is_roof_extra = false;                ///< The building's height is that of its eaves.
};

/// What a file says about a building, besides its faces.
struct Building {
    bool is_solid = false;   ///< Its faces are roofs and walls at their own Z; else a footprint.
    bool is_part = false;    ///< It takes the place of its outline, as far as it covers that.
    bool is_canopy = false;  ///< It is a roof without walls.
    bool is_over_datum = false;   ///< `height_m` counts from the terrain's datum, not the ground.
    bool is_over_ground = false;  ///< A solid's Z counts from the ground under its model.
    bool is_proposed = false;
    Absence absence = Absence::none;
    std::optional<double> height_m;  ///< Of a footprint's roof, over its lowest ground.
    double min_height_m = 0;         ///< Of the underside, if that is off the ground.
    std::uint32_t id = 0;
    std::uint32_t family = 0;      ///< Shared by an outline and the parts that name it; or 0.
    std::optional<Colour> colour;  ///< From a field that the user has chosen.
    std::shared_ptr<const Appearance> appearance;  ///< Most buildings have none.

    bool is_lifted() const { return min_height_m > 0; }
};

template <class Faces, class Visit>
void for_each_corner(Faces&& faces, Visit&& visit) {
    for (auto& face : faces) {
        for (auto& ring : face) {
            std::ranges::for_each(ring, std::ref(visit));
        }
    }
}

Box box_of(const std::vector<Face>& faces);

/// Whether faces with Z form a body, and are not just a footprint that follows the ground.
/// `has_height` settles a few joined faces without a wall, which may be a roof or a footprint.
bool forms_solid(const std::vector<Face>& faces, bool has_height);

/// Twice the ring's area, along its normal (Newell's method).
Vec3 area_vector(std::span<const Vec3> ring);

}  // namespace cesium_terrain
