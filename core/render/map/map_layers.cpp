#include "core/render/map/map_layers.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/vectorize.hpp"
#include "core/render/map/map_picture.hpp"

namespace cesium_terrain {
namespace {

/// Writes `value(x)` along a row where there is ground or a building, and `nodata` elsewhere.
template <class Value, class Compute>
VECTORIZED void write_row(const TopView& view, int y, Value nodata, TilePixels& pixels,
                          Compute value) {
    const float* heights_m = MapTile::inner(view.heights_m).row(y);
    std::array<Value, map_tile_side> row;
    for (int x = 0; x < map_tile_side; ++x) {
        const Value own = value(x);
        row[x] = std::isnan(heights_m[x]) ? nodata : own;
    }
    std::copy(row.begin(), row.end(), pixels.row<Value>(y));
}

/// One band of such rows, from `value(x, y)`.
template <class Value, class Compute>
TilePixels where_covered(const TopView& view, Value nodata, Compute value) {
    TilePixels pixels = TilePixels::of<Value>(1);
    for (int y = 0; y < map_tile_side; ++y) {
        write_row(view, y, nodata, pixels, [&](int x) { return value(x, y); });
    }
    return pixels;
}

/// On buildings and beside them, slopes come from the top view, so that walls show as in gdaldem.
VECTORIZED void add_building_slopes(const TopView& view, int y, FloatBatch& slope_x,
                                    FloatBatch& slope_y, FloatBatch& is_building) {
    const int stride = view.heights_m.width();
    const float* own = MapTile::inner(view.heights_m).row(y);
    const std::uint32_t* seen = MapTile::inner(view.triangles).row(y);
    std::array<std::uint32_t, map_tile_side + 2> columns;
    for (int x = -1; x <= map_tile_side; ++x) {
        columns[x + 1] = seen[x - stride] & seen[x] & seen[x + stride];
    }
#pragma omp simd
    for (int x = 0; x < map_tile_side; ++x) {
        const int is_near = -int((columns[x] & columns[x + 1] & columns[x + 2]) != no_triangle);
        const glm::vec2 horn = horn_slope(own + x - stride, own + x, own + x + stride);
        slope_x[x] = select(is_near, std::isnan(horn.x) ? 0 : horn.x, slope_x[x]);
        slope_y[x] = select(is_near, std::isnan(horn.y) ? 0 : horn.y, slope_y[x]);
        is_building[x] = seen[x] != no_triangle ? 1 : 0;
    }
}

TilePixels draw_hillshade(MapTile& tile, const TopView& view) {
    const Look& look = tile.scene().look;
    const Slopes slopes = tile.ground_slopes();
    const Grid<float> sunlit = look.shadows ? tile.sunlit(look.sun, view) : Grid<float>();
    const Grid<glm::vec4> suns = tile.frames().sun_at_nodes(look.sun);

    Fragments fragments{};
    fill(fragments.to_eye, {0, 0, 1});
    fill(fragments.colour, Colour(1));
    TilePixels pixels = TilePixels::of<std::uint8_t>(1);
    VectorBatch light;
    for (int y = 0; y < map_tile_side; ++y) {
        FloatBatch slope_x;
        FloatBatch slope_y;
        slopes.row({1, y + 1}, slope_x, slope_y);
        if (view.has_buildings()) {
            add_building_slopes(view, y, slope_x, slope_y, fragments.is_building);
        }
        tile.frames().normals(y, slope_x.data(), slope_y.data(), fragments.normal);
        if (y == 0 || suns.size() > 1) {
            FrameField::sun_along(suns, y, fragments.to_sun);
            std::transform(fragments.to_sun[2].begin(), fragments.to_sun[2].end(),
                           fragments.sunlit.begin(), [](float up) { return up >= 0 ? 1 : 0; });
        }
        if (look.shadows) {
            std::copy_n(sunlit.row(y), map_tile_side, fragments.sunlit.begin());
        }
        shade(fragments, look.lighting, Channels::grey, light);
        write_row(view, y, hillshade_nodata, pixels,
                  [&light](int x) { return to_byte(1 + 254 * std::min(1.0F, light[0][x])); });
    }
    return pixels;
}

TilePixels draw_sun_hours(MapTile& tile, const TopView& view) {
    Grid<float> hours(map_tile_side, map_tile_side);
    for (const SunSpell& spell : tile.scene().sun_path) {
        const Grid<glm::vec4> suns = tile.frames().sun_at_nodes(spell.sun);
        if (std::any_of(suns.begin(), suns.end(), [](const glm::vec4& sun) { return sun.z > 0; })) {
            const Grid<float> sunlit = tile.sunlit(spell.sun, view);
            std::transform(
                sunlit.begin(), sunlit.end(), hours.begin(), hours.begin(),
                [weight = float(spell.hours)](float lit, float sum) { return sum + lit * weight; });
        }
    }
    return where_covered(view, sun_hours_nodata, [&](int x, int y) { return hours.at(x, y); });
}

}  // namespace

TilePixels draw_layer(Layer layer, MapTile& tile) {
    if (layer == Layer::picture) {
        return draw_picture(tile);
    }
    const TopView view = tile.top_view(tile.ground_m());
    if (layer == Layer::hillshade) {
        return draw_hillshade(tile, view);
    }
    if (layer == Layer::sun_hours) {
        return draw_sun_hours(tile, view);
    }
    if (layer == Layer::shadow) {
        const Grid<float> sunlit = tile.sunlit(tile.scene().look.sun, view);
        return where_covered(view, shadow_nodata, [&](int x, int y) {
            return std::uint8_t(sunlit.at(x, y) < 1 ? 1 : 0);
        });
    }
    if (layer == Layer::surface) {
        return where_covered(view, surface_nodata,
                             [&](int x, int y) { return view.heights_m.at(x + 1, y + 1); });
    }
    return where_covered(view, no_building, [&](int x, int y) {
        const std::uint32_t triangle =
            view.has_buildings() ? view.triangles.at(x + 1, y + 1) : no_triangle;
        return triangle == no_triangle ? no_building : tile.scene().buildings.owner(triangle).id;
    });
}

}  // namespace cesium_terrain
