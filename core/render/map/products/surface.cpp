// The height of the ground, or of the roof above it.

#include "core/render/map/products/tile_rows.hpp"

namespace cesium_terrain {
namespace {

constexpr float surface_nodata = -32768;

TilePixels draw_surface(MapTile& tile) {
    const TopView view = tile.top_view(tile.ground_m());
    return where_covered(view, surface_nodata,
                         [&](int x, int y) { return view.heights_m.at(x + 1, y + 1); });
}

}  // namespace

extern const MapProduct surface_product{
    .name = "surface",
    .draw = draw_surface,
    .pixel = MapProduct::Pixel::float32,
    .nodata = surface_nodata,
    .unit = "m",
};

}  // namespace cesium_terrain
