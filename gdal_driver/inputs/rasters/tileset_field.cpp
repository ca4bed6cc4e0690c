#include "gdal_driver/inputs/rasters/tileset_field.hpp"

#include "gdal_driver/inputs/rasters/band_posts.hpp"

namespace cesium_terrain {

TilesetField::TilesetField(const std::shared_ptr<TilesetDataset>& tiles, const MapGrid& scene,
                           double unit_m, PointReach reach)
    : GriddedField(MapGrid::of(*tiles), scene),
      tiles_(tiles),
      surface_(tiles->placed_surface()),
      unit_m_(unit_m) {
    if (reach == PointReach::all_tiles) {
        to_lon_lat_.emplace(scene, coordinates_of(crs_from_epsg(4326)));
    }
}

void TilesetField::to_lon_lat(std::span<Vec2> points) const {
    if (to_lon_lat_) {
        return to_lon_lat_->apply(points);
    }
    to_pixels(points);
    const RasterFrame& frame = tiles_->frame();
    for (Vec2& point : points) {
        if (!std::isnan(point.x)) {
            // The outermost posts hold over the raster's last half pixel, as they do on a grid.
            point = glm::clamp(point, Vec2(0.5), Vec2(size()) - 0.5);
            point = {frame.tiling.lon_deg(frame.onto_map(frame.x.place(point.x))),
                     frame.tiling.lat_deg(frame.y.place(point.y))};
        }
    }
}

LargeVector<double> TilesetField::precise_heights_at(LargeVector<Vec2> points,
                                                     const Workers& workers) const {
    LargeVector<double> lon_deg(points.size());
    LargeVector<double> lat_deg(points.size());
    workers.for_each_run(std::span(points), [&](std::span<Vec2> run) {
        to_lon_lat(run);
        for (const Vec2& point : run) {
            lon_deg[&point - points.data()] = point.x;
            lat_deg[&point - points.data()] = point.y;
        }
    });
    LargeVector<double> heights_m(points.size());
    tiles_->sample(lon_deg, lat_deg, heights_m,
                   to_lon_lat_ ? std::nullopt : std::optional(tiles_->level()));
    std::ranges::for_each(heights_m, [this](double& height) { height *= unit_m_; });
    return heights_m;
}

void TilesetField::to_cells(std::span<Vec2> points) const {
    to_lon_lat(points);
    const Vec2 cells_per_root =
        Vec2(surface_.cells_across(), surface_.cells_down()) * tiles_per_root(tiles_->level());
    const double first_post = surface_.options().format.codec->is_rgb ? 0.5 : 0;
    for (Vec2& point : points) {
        const Position place{surface_.tiling().east_of(point.x),
                             surface_.tiling().south_of(point.y)};
        point = surface_.is_on_map(place)
                    ? Vec2(place.east, place.south) * cells_per_root - first_post
                    : Vec2(no_value);
    }
}

void TilesetField::read_inside(int /*band*/, glm::ivec2 shrunk_size, glm::ivec2 first,
                               GridView<float> posts) const {
    const Vec2 from = Vec2(first) * Vec2(size()) / Vec2(shrunk_size);
    const Vec2 to =
        Vec2(first + glm::ivec2(posts.width, posts.height)) * Vec2(size()) / Vec2(shrunk_size);
    tiles_->read_heights({from.x, from.y, to.x - from.x, to.y - from.y}, posts);
    BandUnits{.scale = float(unit_m_)}.apply(posts);
}

std::optional<double> TilesetField::pixels_per_post_in(const Box& pixels) const {
    const RasterFrame& frame = tiles_->frame();
    const Vec2 low = glm::max(Vec2(pixels.low), 0.0);
    const Vec2 high = glm::min(Vec2(pixels.high), Vec2(size()));
    for (int level = tiles_->level(); level >= 0 && low.x <= high.x && low.y <= high.y; --level) {
        const auto index = [level](const RasterAxis& axis, double pixel) {
            return std::int64_t(axis.place(pixel) * tiles_per_root(level));
        };
        // Past 180 degrees, the raster shows the tiles of one turn to the west.
        for (const std::int64_t turn : {std::int64_t{0}, frame.tiling.columns(level)}) {
            const TileRange under{index(frame.x, low.x) - turn, index(frame.y, low.y),
                                  index(frame.x, high.x) + 1 - turn, index(frame.y, high.y) + 1};
            if (std::ranges::any_of(surface_.availability().levels()[level].ranges(),
                                    [&](TileRange own) { return !own.within(under).empty(); })) {
                return tiles_per_root(tiles_->level() - level) * frame.x.pixels_per_root /
                       (tiles_per_root(tiles_->level()) * surface_.cells_across());
            }
        }
    }
    return std::nullopt;
}

float TilesetField::find_highest_m() const {
    // Each further stretch of a ray may cost a request, so a small overview has to tell.
    constexpr double overview_side = 128;
    const int factor = int(std::ceil(std::max(size().x, size().y) / overview_side));
    const glm::ivec2 shrunk_size = (size() - 1) / factor + 1;
    float seen_m = 0;
    for (const float height_m : read(1, shrunk_size, {0, 0}, shrunk_size)) {
        seen_m = std::fmax(seen_m, height_m);
    }
    return std::max(above_earths_summits_m, 2 * seen_m);
}

}  // namespace cesium_terrain
