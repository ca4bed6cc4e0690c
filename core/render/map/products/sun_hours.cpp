// The hours of direct sun over a period.

#include "core/render/map/products/measures.hpp"
#include "core/render/map/products/tile_rows.hpp"

namespace cesium_terrain {
namespace {

constexpr float sun_hours_nodata = -1;

TilePixels draw_sun_hours(MapTile& tile) {
    const TopView view = tile.top_view(tile.ground_m());
    Grid<float> hours(map_tile_side, map_tile_side);
    for (const Beam& beam : tile.scene().beams) {
        const Grid<glm::vec4> suns = tile.frames().sun_at_nodes(beam.sun);
        if (std::ranges::any_of(suns, [](const glm::vec4& sun) { return sun.z > 0; })) {
            const Grid<float> sunlit = tile.sunlit(beam.sun, view);
            std::transform(
                sunlit.begin(), sunlit.end(), hours.begin(), hours.begin(),
                [weight = float(beam.weight)](float lit, float sum) { return sum + lit * weight; });
        }
    }
    return where_covered(view, sun_hours_nodata, [&](int x, int y) { return hours.at(x, y); });
}

/// It ends at the hours of daylight.
Legend sun_hours_legend(const Scene& scene) {
    return {"Hours of sun", 0, std::max(1.0, std::ceil(daylight_hours(scene.beams, scene.axes))),
            viridis()};
}

}  // namespace

extern const MapProduct sun_hours_product{
    .name = "sun-hours",
    .draw = draw_sun_hours,
    .pixel = MapProduct::Pixel::float32,
    .nodata = sun_hours_nodata,
    .unit = "h",
    .sunlight = MapProduct::Sunlight::over_a_period,
    .shadows = MapProduct::Shadows::always,
    .legend = sun_hours_legend,
    .measure = measure_beams<Incidence::any>,
};

}  // namespace cesium_terrain
