// The light on a white surface, from 1 to 255, as gdaldem hillshade has it.

#include "core/render/map/products/measures.hpp"
#include "core/render/map/products/tile_rows.hpp"

namespace cesium_terrain {
namespace {

constexpr std::uint8_t hillshade_nodata = 0;

TilePixels draw_hillshade(MapTile& tile) {
    const TopView view = tile.top_view(tile.ground_m());
    const Look& look = tile.look();
    const SurfaceNormals surface(tile, view);
    const Grid<float> sunlit = look.shadows ? tile.sunlit(look.sun, view) : Grid<float>();
    const Grid<glm::vec4> suns = tile.frames().sun_at_nodes(look.sun);

    Fragments fragments{};
    fill(fragments.to_eye, {0, 0, 1});
    fill(fragments.colour, Colour(1));
    TilePixels pixels = TilePixels::of<std::uint8_t>(1);
    VectorBatch light;
    for (int y = 0; y < map_tile_side; ++y) {
        surface.row(y, fragments.normal, fragments.is_building);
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

double hillshade_at(const Sensor& sensor, const Vec3& to_sun) {
    return 1 + 254 * std::max(0.0, glm::dot(sensor.normal, to_sun));
}

}  // namespace

extern const MapProduct hillshade_product{
    .name = "hillshade",
    .draw = draw_hillshade,
    .pixel = MapProduct::Pixel::byte,
    .nodata = hillshade_nodata,
    .sunlight = MapProduct::Sunlight::one_position,
    .shadows = MapProduct::Shadows::on_request,
    .legend =
        [](const Scene&) {
            return Legend{
                "Hillshade", 1, 255,
                Ramp({rgb(0), rgb(0x404040), rgb(0x808080), rgb(0xC0C0C0), rgb(0xFFFFFF)})};
        },
    .measure = measure_each<hillshade_at>,
};

}  // namespace cesium_terrain
