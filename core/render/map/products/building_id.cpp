// Which building is seen from above.

#include "core/render/map/products/tile_rows.hpp"

namespace cesium_terrain {
namespace {

constexpr std::uint32_t no_building = 0;

TilePixels draw_building_id(MapTile& tile) {
    const TopView view = tile.top_view(tile.ground_m());
    return where_covered(view, no_building, [&](int x, int y) {
        const std::uint32_t triangle =
            view.has_buildings() ? view.triangles.at(x + 1, y + 1) : no_triangle;
        return triangle == no_triangle ? no_building : tile.scene().solids.owner(triangle).id;
    });
}

}  // namespace

extern const MapProduct building_id_product{
    .name = "building-id",
    .draw = draw_building_id,
    .pixel = MapProduct::Pixel::building_id,
    .nodata = no_building,
};

}  // namespace cesium_terrain
