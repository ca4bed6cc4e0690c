#include "gdal_driver/jobs/check/compare_with_dem.hpp"

#include "core/stores/url.hpp"
#include "core/terrain/sample_points.hpp"
#include "gdal_driver/host/map_grid.hpp"
#include "gdal_driver/inputs/rasters/band_posts.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"
#include "gdal_driver/jobs/tile/source_heights.hpp"

namespace cesium_terrain {
namespace {

/// The pixels of one window of a DEM that have a height.
struct Pixels {
    std::vector<Vec2> places;
    std::vector<float> heights_m;
};

Pixels read_pixels(GDALRasterBand& band, const VrtSources& sources, double unit_m, glm::ivec2 first,
                   int side) {
    const glm::ivec2 size(band.GetXSize(), band.GetYSize());
    const glm::ivec2 count = glm::min(size - first, side);
    auto heights_m = Grid<float>::unfilled(count.x, count.y);
    read_posts(band, {.size = size, .first = first, .sources = &sources}, unit_m, heights_m.view())
        .apply(heights_m.view());
    Pixels pixels;
    for (int y = 0; y < count.y; ++y) {
        for (int x = 0; x < count.x; ++x) {
            if (!std::isnan(heights_m.at(x, y))) {
                pixels.places.push_back(Vec2(first) + Vec2(x, y) + 0.5);
                pixels.heights_m.push_back(heights_m.at(x, y));
            }
        }
    }
    return pixels;
}

}  // namespace

Report::Accuracy compare_with_dem(const Tileset& tileset, const std::string& dem_name,
                                  const HeightOptions& given, const Context& context) {
    constexpr int side = 1024;
    const Surface& surface = *tileset.surface;
    HeightOptions usual;
    if (const auto code = tileset.manifest.sea_level_epsg) {
        usual.vertical_crs = concat("EPSG:", *code);
    }
    const std::shared_ptr<GDALDataset> dem = open_raster(dem_name);
    Report::Accuracy found{without_secrets(dem_name)};
    about(found.dem, [&] {
        const MapGrid grid = MapGrid::of(*dem);
        const SharedMapping to_degrees(grid, coordinates_of(crs_from_epsg(4326)));
        const VrtSources sources(*dem);
        Datums datums;
        const SourceHeights meaning = SourceHeights::of(*dem, sources, given, usual, datums);
        // RGB terrain is above sea level, as a DEM is unless it says otherwise.
        const bool is_rgb = surface.options().format.codec->is_rgb;
        const auto datum =
            is_rgb ? datums(meaning.is_above_ellipsoid() ? "EGM96" : "") : meaning.datum;
        const glm::i64vec2 windows = (glm::ivec2(grid.width, grid.height) - 1) / side + 1;
        for (std::int64_t window = 0; window < windows.x * windows.y; ++window) {
            context.progress.report(double(window) / double(windows.x * windows.y));
            Pixels pixels =
                read_pixels(*dem->GetRasterBand(1), sources, meaning.unit_m,
                            glm::ivec2(window % windows.x, window / windows.x) * side, side);
            to_degrees.apply(pixels.places, context.workers());
            std::vector<double> lons;
            std::vector<double> lats;
            for (const Vec2 place : pixels.places) {
                lons.push_back(std::remainder(place.x, 360));
                lats.push_back(place.y);
            }
            std::vector<double> tiles_m(lons.size());
            sample_points(surface, surface.availability().deepest_level(), lons, lats, tiles_m);
            const std::vector<double> datum_m =
                datum ? datum->offsets_m(lons, lats) : std::vector<double>(lons.size());
            for (std::size_t i = 0; i < lons.size(); ++i) {
                const double error_m =
                    tiles_m[i] + (is_rgb ? datum_m[i] : -datum_m[i]) - pixels.heights_m[i];
                if (std::isnan(error_m)) {
                    ++found.pixels_off_tiles;
                    continue;
                }
                found.worst_place = std::abs(error_m) >= found.errors.worst_m
                                        ? Vec2(lons[i], lats[i])
                                        : found.worst_place;
                found.errors.add(error_m);
                found.sum_m += error_m;
            }
        }
        if (found.errors.count == 0) {
            throw Error("has no pixel where the tileset has data");
        }
    });
    return found;
}

}  // namespace cesium_terrain
