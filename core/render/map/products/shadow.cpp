// 1 where the sun is hidden, and 0 where it shines.

#include "core/render/map/products/tile_rows.hpp"

namespace cesium_terrain {
namespace {

constexpr std::uint8_t shadow_nodata = 255;

TilePixels draw_shadow(MapTile& tile) {
    const TopView view = tile.top_view(tile.ground_m());
    const Grid<float> sunlit = tile.sunlit(tile.scene().look.sun, view);
    return where_covered(view, shadow_nodata,
                         [&](int x, int y) { return std::uint8_t(sunlit.at(x, y) < 1 ? 1 : 0); });
}

}  // namespace

extern const MapProduct shadow_product{
    .name = "shadow",
    .draw = draw_shadow,
    .pixel = MapProduct::Pixel::mask,
    .nodata = shadow_nodata,
    .sunlight = MapProduct::Sunlight::one_position,
    .shadows = MapProduct::Shadows::always,
};

}  // namespace cesium_terrain
