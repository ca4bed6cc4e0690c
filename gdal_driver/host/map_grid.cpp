#include "gdal_driver/host/map_grid.hpp"

#include "core/base/error.hpp"

namespace cesium_terrain {

MapGrid MapGrid::of(GDALDataset& dataset) {
    MapGrid grid{.width = dataset.GetRasterXSize(), .height = dataset.GetRasterYSize()};
    if (GDALGetGeoTransform(&dataset, grid.transform.data()) != CE_None ||
        glm::determinant(grid.pixel_steps()) == 0) {
        throw Error(dataset.GetDescription(), ": is not georeferenced",
                    dataset.GetGCPCount() > 0 ? " but by control points; run gdalwarp on it" : "");
    }
    if (const OGRSpatialReference* crs = dataset.GetSpatialRef()) {
        grid.crs = horizontal_part(*crs);
    }
    return grid;
}

MapGrid MapGrid::part(const Box& pixels) const {
    const Vec2 first = glm::floor(Vec2(pixels.low));
    const glm::ivec2 size = glm::clamp(glm::ceil(Vec2(pixels.high)) - first, 1.0, 2e9);
    MapGrid own{crs, transform, size.x, size.y};
    own.transform[0] = to_crs(first).x;
    own.transform[3] = to_crs(first).y;
    return own;
}

double MapGrid::pixels_per_turn() const {
    const char* code = crs.IsProjected() != 0 ? crs.GetAuthorityCode(nullptr) : nullptr;
    const bool is_web_mercator = code != nullptr && EQUAL(code, "3857");
    if (transform[4] != 0 || (crs.IsGeographic() == 0 && !is_web_mercator)) {
        return 0;
    }
    const double units_per_radian =
        is_web_mercator ? crs.GetSemiMajor() : 1 / crs.GetAngularUnits();
    return 2 * std::numbers::pi * units_per_radian / std::abs(transform[1]);
}

bool MapGrid::circles_globe() const {
    const double turn = pixels_per_turn();
    return turn > 0 && width > 0.98 * turn;
}

Box MapGrid::on_own_turn(const Box& box) const {
    const double middle = box.centre().x;
    const Vec3 shift(turned_towards(middle, centre_pixel().x, pixels_per_turn()) - middle, 0, 0);
    return {box.low + shift, box.high + shift};
}

std::vector<Vec2> MapGrid::spread() const {
    constexpr int parts = 20;
    std::vector<Vec2> pixels;
    for (int y = 0; y <= parts; ++y) {
        for (int x = 0; x <= parts; ++x) {
            pixels.push_back(Vec2(x, y) * Vec2(width, height) / double(parts));
        }
    }
    return pixels;
}

GridMapping::GridMapping(const MapGrid& from, const MapGrid& to)
    : from_steps_(from.pixel_steps()),
      from_origin_(from.origin()),
      reprojection_(from.crs, to.crs),
      to_inverse_(glm::inverse(to.pixel_steps())),
      to_origin_(to.origin()) {}

void GridMapping::apply(std::span<Vec2> points) const {
    if (reprojection_.is_identity()) {
        for (Vec2& point : points) {
            point = to_inverse_ * (from_origin_ - to_origin_ + from_steps_ * point);
        }
        return;
    }
    std::vector<double> x(points.size());
    std::vector<double> y(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
        const Vec2 place = from_origin_ + from_steps_ * points[i];
        x[i] = place.x;
        y[i] = place.y;
    }
    reprojection_.apply(x, y);
    for (std::size_t i = 0; i < points.size(); ++i) {
        points[i] = to_inverse_ * (Vec2(x[i], y[i]) - to_origin_);
    }
}

SharedMapping::SharedMapping(const MapGrid& from, const MapGrid& to)
    : mappings_([from, to, mutex = std::make_shared<std::mutex>()] {
          const std::lock_guard lock(*mutex);  // Even reading a CRS changes it.
          return std::make_unique<GridMapping>(from, to);
      }),
      is_affine_(mappings_.use([](const GridMapping& first) { return first.is_affine(); })) {}

void SharedMapping::apply(std::span<Vec2> points) const {
    mappings_.use([points](const GridMapping& own) { own.apply(points); });
}

void SharedMapping::apply(std::span<Vec3> points) const {
    std::vector<Vec2> places(points.begin(), points.end());
    apply(places);
    std::ranges::transform(places, points, points.begin(),
                           [](Vec2 place, const Vec3& point) { return Vec3(place, point.z); });
}

void SharedMapping::apply(std::span<Vec2> points, const Workers& workers) const {
    workers.for_each_run(points, [this](std::span<Vec2> run) { apply(run); });
}

MapGrid level_grid(const Tiling& tiling, int level, int per_tile) {
    const double steps = tiles_per_root(level) * per_tile;
    MapGrid grid = coordinates_of(crs_from_epsg(tiling.epsg_code()));
    grid.transform = {tiling.x_of(0),
                      tiling.root_width() / steps,
                      0,
                      tiling.y_of(0),
                      0,
                      -tiling.root_height() / steps};
    grid.width = int(steps * double(tiling.columns(0)));
    grid.height = int(steps);
    return grid;
}

MapGrid coordinates_of(const OGRSpatialReference& crs) {
    return {.crs = crs, .transform = {0, 1, 0, 0, 0, 1}};
}

}  // namespace cesium_terrain
