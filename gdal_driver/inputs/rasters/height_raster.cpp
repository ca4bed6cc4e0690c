#include "gdal_driver/inputs/rasters/height_raster.hpp"

#include "core/base/error.hpp"
#include "core/stores/url.hpp"

namespace cesium_terrain {

HeightRasterFile::HeightRasterFile(const std::string& name, const MapGrid& scene,
                                   const HeightField& terrain, bool may_cover_all,
                                   const Context& context)
    : name_(without_secrets(name)),
      scene_(scene),
      terrain_(terrain),
      input_(TerrainInput::open(name, {}, {}, context)) {
    if (!input_.dataset || input_.dataset->GetRasterCount() > 2) {
        throw Error(name_, ": is no raster of heights, which would have one band");
    }
    std::unique_ptr<const HeightField> values = input_.height_field(scene, context);
    if (values->bounds().empty() ||
        !(terrain.bounds().empty() || terrain.bounds().overlaps_in_plan(values->bounds()))) {
        throw Error(name_,
                    ": misses the terrain; if its CRS is wrong, assign the right one with "
                    "gdal_translate -a_srs");
    }
    raster_ =
        about(name_, [&] { return HeightRaster::over(terrain, std::move(values), may_cover_all); });
}

RaisedCells HeightRasterFile::cells_in(const Box& pixels, const Workers& workers) const {
    const MapGrid own = MapGrid::of(*input_.dataset);
    const Vec2 middle = glm::floor(own.centre_pixel()) + 0.5;
    std::array places = {middle, middle + Vec2(1, 0), middle + Vec2(0, 1)};
    GridMapping(own, scene_).apply(places);
    Vec2 step(glm::distance(places[0], places[1]), glm::distance(places[0], places[2]));
    step *= glm::max(glm::floor(1.001 / step), 1.0);

    const Box bounds = raster_.values->bounds();
    const Vec2 first = glm::ceil((Vec2(glm::max(pixels.low, bounds.low)) - places[0]) / step);
    const Vec2 last = glm::floor((Vec2(glm::min(pixels.high, bounds.high)) - places[0]) / step);
    const glm::ivec2 count = glm::clamp(last - first + 1.0, 0.0, 1e9);
    return about(name_, [&] {
        return RaisedCells(raster_, terrain_, {places[0] + first * step, step, count.x, count.y},
                           workers);
    });
}

}  // namespace cesium_terrain
