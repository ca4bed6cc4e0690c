#include "gdal_driver/writer/post_source.hpp"

#include <algorithm>
#include <cmath>

#include "gdal_driver/errors.hpp"
#include "gdal_driver/height_unit.hpp"

namespace cesium_terrain {
namespace {

/// Post numbers stay within an int.
constexpr int deepest_level = 23;
constexpr std::size_t most_roots = std::size_t{1} << 22;
constexpr LonLatBox nowhere{180, 90, 180, -90};

/// Whether every part of the grid is a place on Earth.
bool is_all_on_globe(const MapGrid& grid, const MapGrid& degrees) {
    const std::vector<Vec2> pixels = grid.spread();
    std::vector<Vec2> back = pixels;
    GridMapping(grid, degrees).apply(back);
    GridMapping(degrees, grid).apply(back);
    return std::equal(
        back.begin(), back.end(), pixels.begin(),
        [turn = grid.pixels_per_turn()](Vec2 a, Vec2 b) { return is_same_pixel(a, b, turn); });
}

LonLatBox bounds_of_rim(const MapGrid& grid) {
    std::vector<Vec2> corners = grid.spread();
    GridMapping(grid, coordinates_of(grid.crs)).apply(corners);
    const Box box = box_of(corners);
    const OGRSpatialReference degrees = crs_from_epsg(4326);
    const ErrorTrap trap;
    const std::unique_ptr<OGRCoordinateTransformation> transform(
        OGRCreateCoordinateTransformation(&grid.crs, &degrees));
    constexpr int points_per_side = 256;
    LonLatBox b;
    trap.check(transform != nullptr);
    if (transform->TransformBounds(box.low.x, box.low.y, box.high.x, box.high.y, &b.west_deg,
                                   &b.south_deg, &b.east_deg, &b.north_deg, points_per_side) == 0 ||
        b.south_deg > 90 || b.north_deg < -90) {
        return nowhere;
    }
    // Where a projection's two ends meet, the points along its sides leave a gap, or no span at
    // all.
    const double span_deg = b.east_deg - b.west_deg + (b.west_deg > b.east_deg ? 360 : 0);
    const double gap_deg = grid.crs.IsProjected() != 0 ? 3.0 * 360 / points_per_side : 1e-9;
    const bool circles_earth = span_deg > 360 - gap_deg || span_deg < 1e-10;
    const auto wrapped = [](double lon) {
        return std::abs(lon) <= 180 ? lon : std::remainder(lon, 360);
    };
    return {circles_earth ? -180 : wrapped(b.west_deg), std::max(b.south_deg, -90.0),
            circles_earth ? 180 : wrapped(b.east_deg), std::min(b.north_deg, 90.0)};
}

LonLatBox bounds_of(const MapGrid& grid) {
    LonLatBox b = bounds_of_rim(grid);
    // The rim of a map of the world may be mostly off the globe, so each degree is looked for.
    if (const MapGrid degrees{crs_from_epsg(4326), {-180, 1, 0, 90, 0, -1}, 360, 180};
        grid.crs.IsProjected() != 0 && !is_all_on_globe(grid, degrees)) {
        const Grid<Vec2> places = SampleWindow{Vec2(0.5), Vec2(1), 360, 180}.places();
        std::vector<Vec2> pixels(places.begin(), places.end());
        GridMapping(degrees, grid).apply(pixels);
        for (std::size_t i = 0; i < pixels.size(); ++i) {
            if (const Vec2 place = degrees.to_crs(places.data()[i]);
                pixels[i] == glm::clamp(pixels[i], Vec2(0), Vec2(grid.width, grid.height))) {
                const bool is_between = b.west_deg <= b.east_deg
                                            ? place.x >= b.west_deg && place.x <= b.east_deg
                                            : place.x >= b.west_deg || place.x <= b.east_deg;
                b = {is_between ? b.west_deg : -180,
                     std::min(b.south_deg, std::max(place.y - 1, -90.0)),
                     is_between ? b.east_deg : 180,
                     std::max(b.north_deg, std::min(place.y + 1, 90.0))};
            }
        }
    }
    if (b.south_deg > b.north_deg) {
        throw Error("lies nowhere on Earth in its CRS, ", grid.crs.GetName());
    }
    return b;
}

MapGrid placed_grid(GDALDataset& dem) {
    MapGrid grid = MapGrid::of(dem);
    if (grid.crs.IsEmpty() || grid.crs.IsLocal() != 0) {
        throw Error("has no CRS that places it on Earth; assign one with -a_srs");
    }
    return grid;
}

}  // namespace

int lossless_level(GDALDataset& dem, const Tiling& tiling) {
    const MapGrid grid = placed_grid(dem);
    std::vector<Vec2> points;
    for (const Vec2& pixel : grid.spread()) {
        const Vec2 inside = glm::min(pixel, Vec2(grid.width, grid.height) - 1.0);
        points.insert(points.end(), {inside + Vec2(0, 0.5), inside + Vec2(1, 0.5),
                                     inside + Vec2(0.5, 0), inside + Vec2(0.5, 1)});
    }
    GridMapping(grid, level_grid(tiling, 0, tile_cells)).apply(points);
    double finest = infinity;
    for (std::size_t i = 0; i < points.size(); i += 2) {
        const double apart = glm::distance(points[i], points[i + 1]);
        finest = apart > 0 ? std::min(finest, apart) : finest;
    }
    return int(std::clamp<double>(std::ceil(-std::log2(finest) - 1e-3), 0, deepest_level));
}

PostSource::PostSource(GDALDataset& dem, const Tiling& tiling, int level,
                       const std::string& vertical_crs)
    : tiling_(tiling),
      level_(level),
      bounds_(bounds_of(placed_grid(dem))),
      source_({&dem, [](GDALDataset*) {}}, 1, declared_height_unit_m(dem),
              level_grid(tiling, level, tile_cells), GRIORA_Average) {
    if (!vertical_crs.empty()) {
        datum_.emplace(vertical_crs);
    }
}

bool PostSource::may_touch(const TileKey& key) const {
    // With a margin, since a subtree that has data only on its rim still counts for its parent's.
    const double tiles = tiles_per_root(key.level);
    const double margin = 2 / (tiles_per_root(level_) * tile_cells);
    const Position north_west = tiling_.extent_of(bounds_).north_west;
    const Position south_east = tiling_.extent_of(bounds_).south_east;
    const double world = double(tiling_.columns(0));
    const double east_end = south_east.east + (bounds_.west_deg > bounds_.east_deg ? world : 0);
    const auto meets = [&](double shift) {
        return double(key.x) / tiles + shift <= east_end + margin &&
               double(key.x + 1) / tiles + shift >= north_west.east - margin;
    };
    if (double(key.y) / tiles > south_east.south + margin ||
        double(key.y + 1) / tiles < north_west.south - margin ||
        !(meets(-world) || meets(0) || meets(world))) {
        return false;
    }
    // A tile that spans much of the globe may fold over in the DEM's projection.
    constexpr int first_small_level = 5;
    const double cells = tiles_per_root(level_ - key.level) * tile_cells;
    return key.level < first_small_level ||
           source_.may_have_data({Vec2(key.x, key.y) * cells, Vec2(cells / 8), 9, 9});
}

std::vector<TileKey> PostSource::roots(int root_level) const {
    std::vector<TileKey> keys = {{0, 0, 0}, {0, 1, 0}};
    keys.resize(tiling_.columns(0));
    for (int level = 1; level <= root_level; ++level) {
        std::vector<TileKey> children;
        for (const TileKey& key : keys) {
            for (int bit = 0; bit < 4; ++bit) {
                if (may_touch(key.child(bit))) {
                    children.push_back(key.child(bit));
                }
            }
        }
        keys = std::move(children);
        // Growth is fourfold once the tiles are smaller than the data.
        const double estimate =
            double(keys.size()) * (keys.size() > 4096 ? std::pow(3.9, root_level - level) : 1);
        if (estimate > most_roots) {
            throw Error("would make about ", std::int64_t(estimate * 85 / 1e6),
                        " million tiles, past the limit of ", most_roots * 85 / 1'000'000,
                        " million; lower MAXZOOM or narrow the source");
        }
    }
    std::sort(keys.begin(), keys.end(), [](const TileKey& a, const TileKey& b) {
        return std::pair(a.y, a.x) < std::pair(b.y, b.x);
    });
    return keys;
}

void PostSource::sample(Vec2 first, GridView<float> heights_m) const {
    const SampleWindow window{first, Vec2(1), heights_m.width, heights_m.height};
    const Excerpt excerpt = source_.excerpt(window);
    resample_heights(excerpt, heights_m);
    if (excerpt.is_thinned) {
        const Grid<Vec2> places = window.places();
        const auto exact_m = source_.heights_at({places.begin(), places.end()}, Workers(1));
        for (int y = 0; y < window.height; ++y) {
            // On the raster's very edge, only the excerpt has a height.
            std::transform(
                heights_m.row(y), heights_m.row(y) + window.width,
                &exact_m[std::size_t(y) * window.width], heights_m.row(y),
                [](float rough, float exact) { return std::isnan(exact) ? rough : exact; });
        }
    }
    if (!datum_ || !has_any_height(heights_m.read_only())) {
        return;
    }
    const double per_root = tiles_per_root(level_) * tile_cells;
    std::vector<double> lons(heights_m.width);
    std::vector<double> lats(heights_m.height);
    std::generate(lons.begin(), lons.end(),
                  [&, x = first.x]() mutable { return tiling_.lon_deg(x++ / per_root); });
    std::generate(lats.begin(), lats.end(),
                  [&, y = first.y]() mutable { return tiling_.lat_deg(y++ / per_root); });
    const Grid<double> offsets_m = datum_->offsets_on_lattice_m(lons, lats);
    for (int y = 0; y < heights_m.height; ++y) {
        for (int x = 0; x < heights_m.width; ++x) {
            heights_m.at(x, y) =
                float(datum_->shifted(heights_m.at(x, y), offsets_m.at(x, y), lons[x], lats[y]));
        }
    }
}

PostGrid PostSource::posts_under(const TileKey& root) const {
    const int cells = tile_cells << (level_ - root.level);
    const Vec2 first = Vec2(root.x, root.y) * double(cells);
    PostGrid posts(cells + 1, cells + 1);
    sample(first, posts.view());

    // Each side and corner is sampled again on its own, exactly as the neighbour there does it.
    const double world = double(tiling_.columns(level_)) * tile_cells;
    const auto sample_rim = [&](int x, int y, int width, int height) {
        sample({std::fmod(first.x + x, world), first.y + y},
               posts.view().part(x, y, width, height));
    };
    for (const int side : {0, cells}) {
        sample_rim(0, side, cells + 1, 1);
        sample_rim(side, 0, 1, cells + 1);
    }
    for (const auto& [x, y] :
         {std::pair(0, 0), std::pair(cells, 0), std::pair(0, cells), std::pair(cells, cells)}) {
        sample_rim(x, y, 1, 1);
    }
    return posts;
}

}  // namespace cesium_terrain
