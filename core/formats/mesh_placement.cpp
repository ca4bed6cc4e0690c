#include "core/formats/mesh_placement.hpp"

#include "core/geo/ground_frame.hpp"

namespace cesium_terrain {
namespace {

constexpr std::array projections = {Projection::geographic, Projection::web_mercator};

/// tin-terrain writes Web Mercator metres where the format wants Earth-centred ones.
bool is_in_mercator_metres(const QuantizedMesh::Header& header) {
    const auto& [x, y, z] = header.centre;
    return z >= header.lowest_m - 1 && z <= header.highest_m + 1 &&
           header.sphere_centre == header.centre &&
           std::abs(std::hypot(x, y) / earth_radius_m - 1) > 0.002 && x != 0 &&
           header.sphere_radius < 0.9 * earth_radius_m;
}

/// Where the header's centre is, in tiles of `level`; NaN if it makes no sense.
Vec2 centre_in_tiles(const QuantizedMesh::Header& header, const Tiling& tiling, int level) {
    const Vec3 centre(header.centre[0], header.centre[1], header.centre[2]);
    Vec2 position(no_value);
    if (is_in_mercator_metres(header)) {
        position =
            tiling.is_geographic()
                ? position
                : Vec2(centre.x - tiling.x_of(0), tiling.y_of(0) - centre.y) / tiling.root_width();
    } else if (std::abs(glm::length(centre) / earth_radius_m - 1) < 0.1) {
        const Vec3 place = Ellipsoid().lon_lat_height(centre);
        position = {tiling.east_of(place.x), tiling.south_of(place.y)};
    }
    return position * tiles_per_root(level);
}

bool has_size_of(const QuantizedMesh::Header& header, const Tiling& tiling, const TileKey& key) {
    const double tiles = tiles_per_root(key.level);
    if (is_in_mercator_metres(header)) {  // There the "radius" is the whole diagonal.
        return std::abs(header.sphere_radius * tiles / tiling.root_width() / std::numbers::sqrt2 -
                        1) < 0.1;
    }
    const auto corner = [&](int offset) {
        return Ellipsoid().point(tiling.lon_deg(double(key.x + offset) / tiles),
                                 tiling.lat_deg(double(key.y + offset) / tiles));
    };
    const double across_m = glm::distance(corner(0), corner(1));
    return header.sphere_radius > 0.45 * across_m &&
           header.sphere_radius < 0.8 * std::hypot(across_m, header.highest_m - header.lowest_m);
}

}  // namespace

std::optional<MeshPlace> place_by_numbers(const QuantizedMesh::Header& header,
                                          const TileNumbers& numbers) {
    for (const RowOrder row_order : {RowOrder::from_south, RowOrder::from_north}) {
        for (const Projection projection : projections) {
            const Tiling tiling(projection);
            const auto key = numbers.key(tiling, row_order);
            if (key &&
                glm::floor(centre_in_tiles(header, tiling, key->level)) == Vec2(key->x, key->y)) {
                return MeshPlace{tiling, row_order, *key};
            }
        }
    }
    return std::nullopt;
}

std::optional<MeshPlace> place_by_header(const QuantizedMesh::Header& header) {
    constexpr double near_centre = 0.02;
    std::vector<MeshPlace> fits;
    for (const Projection projection : projections) {
        const Tiling tiling(projection);
        for (int level = 0; level <= max_level; ++level) {
            const Vec2 centre = centre_in_tiles(header, tiling, level);
            if (glm::distance(glm::fract(centre), Vec2(0.5)) < near_centre) {
                const TileKey key{level, std::int64_t(std::floor(centre.x)),
                                  std::int64_t(std::floor(centre.y))};
                if (tiling.contains(key) && has_size_of(header, tiling, key)) {
                    fits.push_back({tiling, RowOrder::from_south, key});
                }
            }
        }
    }
    return fits.size() == 1 ? std::optional(fits.front()) : std::nullopt;
}

}  // namespace cesium_terrain
