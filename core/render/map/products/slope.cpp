// How steep the surface is, in degrees from level, as gdaldem slope has it.

#include "core/geo/arctangent.hpp"
#include "core/render/map/products/measures.hpp"
#include "core/render/map/products/tile_rows.hpp"

namespace cesium_terrain {
namespace {

constexpr float slope_nodata = -9999;

TilePixels draw_slope(MapTile& tile) {
    return from_normals(tile, slope_nodata, [](float east, float north, float up) {
        return atan2_deg(std::sqrt(east * east + north * north), up);
    });
}

double slope_at(const Sensor& sensor, const Vec3& /*to_sun*/) {
    return 90 - SkyAngles::of(sensor.normal).altitude_deg;
}

}  // namespace

extern const MapProduct slope_product{
    .name = "slope",
    .draw = draw_slope,
    .pixel = MapProduct::Pixel::float32,
    .nodata = slope_nodata,
    .unit = "degree",
    .uses_grid_metres = true,
    .legend =
        [](const Scene&) {
            return Legend{"Slope, degrees", 0, 60, loss_ramp()};
        },
    .measure = measure_each<slope_at>,
};

}  // namespace cesium_terrain
