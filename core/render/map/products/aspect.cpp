// Which way the surface faces, in degrees clockwise from north, as gdaldem aspect has it. Level
// ground faces no way, and is nodata.

#include "core/geo/arctangent.hpp"
#include "core/render/map/products/measures.hpp"
#include "core/render/map/products/tile_rows.hpp"

namespace cesium_terrain {
namespace {

constexpr float aspect_nodata = -9999;

/// Rounding in a pixel's place lets a trace of its neighbours' slope into level ground.
constexpr float level_within = 1e-9F;

TilePixels draw_aspect(MapTile& tile) {
    return from_normals(tile, aspect_nodata, [](float east, float north, float /*up*/) {
        const float turned_deg = 180 + atan2_deg(-east, -north);
        const float aspect_deg = turned_deg < 360 ? turned_deg : 0;
        return std::abs(east) + std::abs(north) > level_within ? aspect_deg : aspect_nodata;
    });
}

double aspect_at(const Sensor& sensor, const Vec3& /*to_sun*/) {
    return glm::length(Vec2(sensor.normal)) > 1e-3 ? SkyAngles::of(sensor.normal).azimuth_deg
                                                   : no_value;
}

Legend aspect_legend(const Scene& /*scene*/) {
    return {"Aspect, degrees from north", 0, 360,
            Ramp({rgb(0x3A2C5C), rgb(0x5E87BE), rgb(0xEDE6DC), rgb(0xC4714F), rgb(0x3A2C5C)})};
}

}  // namespace

extern const MapProduct aspect_product{
    .name = "aspect",
    .draw = draw_aspect,
    .pixel = MapProduct::Pixel::float32,
    .nodata = aspect_nodata,
    .unit = "degree",
    .uses_grid_metres = true,
    .legend = aspect_legend,
    .measure = measure_each<aspect_at>,
};

}  // namespace cesium_terrain
