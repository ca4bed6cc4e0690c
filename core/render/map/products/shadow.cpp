// 1 where the sun is hidden, and 0 where it shines.

#include "core/render/map/products/measures.hpp"
#include "core/render/map/products/tile_rows.hpp"

namespace cesium_terrain {
namespace {

constexpr std::uint8_t shadow_nodata = 255;

TilePixels draw_shadow(MapTile& tile) {
    const TopView view = tile.top_view(tile.ground_m());
    const Grid<float> sunlit = tile.sunlit(tile.look().sun, view);
    return where_covered(view, shadow_nodata,
                         [&](int x, int y) { return std::uint8_t(sunlit.at(x, y) < 1 ? 1 : 0); });
}

std::vector<double> measure_shadow(const Scene& scene, const Sun& sun,
                                   std::span<const Sensor> sensors, const Context& context) {
    std::vector<double> values =
        sum_beams(scene, std::array{Beam{sun, 1}}, Incidence::any, sensors, context);
    std::ranges::for_each(values, [](double& value) { value = value < 1 ? 1 : 0; });
    return values;
}

}  // namespace

extern const MapProduct shadow_product{
    .name = "shadow",
    .draw = draw_shadow,
    .pixel = MapProduct::Pixel::mask,
    .nodata = shadow_nodata,
    .sunlight = MapProduct::Sunlight::one_position,
    .shadows = MapProduct::Shadows::always,
    .legend =
        [](const Scene&) {
            return Legend{"Shadow", 0, 1, Ramp({rgb(0xFFFFFF), rgb(shadow_rgb)})};
        },
    .measure = measure_shadow,
};

}  // namespace cesium_terrain
