// The height of the ground, or of the roof above it.

#include "core/render/map/products/measures.hpp"
#include "core/render/map/products/tile_rows.hpp"

namespace cesium_terrain {
namespace {

constexpr float surface_nodata = -32768;

TilePixels draw_surface(MapTile& tile) {
    const TopView view = tile.top_view(tile.ground_m());
    return where_covered(view, surface_nodata,
                         [&](int x, int y) { return view.heights_m.at(x + 1, y + 1); });
}

double height_at(const Sensor& sensor, const Vec3& /*to_sun*/) {
    return sensor.place.z;
}

Legend surface_legend(const Scene& scene) {
    const double low_m = std::isfinite(scene.ground_range_m.low) ? scene.ground_range_m.low : 0;
    return {"Height, m", low_m,
            std::max({low_m + 1, double(scene.ground_range_m.high), scene.solids.bounds().high.z}),
            viridis()};
}

}  // namespace

extern const MapProduct surface_product{
    .name = "surface",
    .draw = draw_surface,
    .pixel = MapProduct::Pixel::float32,
    .nodata = surface_nodata,
    .unit = "m",
    .shows_heights = true,
    .legend = surface_legend,
    .measure = measure_each<height_at>,
};

}  // namespace cesium_terrain
