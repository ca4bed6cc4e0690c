#include "gdal_driver/jobs/tile/water_mask.hpp"

#include <set>

#include "core/base/error.hpp"
#include "core/terrain/source_window.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/inputs/rasters/band_posts.hpp"
#include "gdal_driver/inputs/rasters/raster_field.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"
#include "gdal_driver/inputs/tilesets/tileset_dataset.hpp"

namespace cesium_terrain {
namespace {

/// The band's values other than 0, until there are more than a byte can tell apart. A large band
/// is judged by windows that are spread over it, since its overviews may be averages.
std::set<float> values_of(GDALRasterBand& band) {
    constexpr int window_side = 512;
    constexpr int most_windows = 16;
    const glm::ivec2 size(band.GetXSize(), band.GetYSize());
    const glm::ivec2 step = glm::max(size / most_windows + 1, window_side);
    std::set<float> found;
    for (glm::i64vec2 first(0); first.y < size.y; first.y += step.y) {
        for (first.x = 0; first.x < size.x; first.x += step.x) {
            const glm::ivec2 count = glm::min(size - glm::ivec2(first), window_side);
            auto values = Grid<float>::unfilled(count.x, count.y);
            read_posts(band, {size, first}, 1, values.view()).apply(values.view());
            for (float last = 0; const float value : values) {
                if (value != last && value != 0 && !std::isnan(value) && found.size() <= 256) {
                    found.insert(last = value);
                }
            }
        }
    }
    return found;
}

/// The value that stands for a pixel that is all water.
double water_value(GDALDataset& raster) {
    if (raster.GetRasterCount() > 2) {
        throw Error("has ", raster.GetRasterCount(), " bands, but a water mask has one");
    }
    if (dynamic_cast<TilesetDataset*>(&raster) != nullptr &&
        raster.GetRasterBand(1)->GetRasterDataType() == GDT_Byte) {
        return 255;
    }
    const std::set<float> values = values_of(*raster.GetRasterBand(1));
    if (values.empty() || (*values.begin() > 0 && *values.rbegin() <= 1)) {
        return 1;
    }
    // A soft shore has shades all the way up, which neither classes nor percentages have.
    const bool is_shaded = std::distance(values.upper_bound(100), values.lower_bound(250)) > 8;
    if (*values.begin() > 0 && *values.rbegin() == 255 && (values.size() == 1 || is_shaded)) {
        return 255;
    }
    std::vector<std::string> shown;
    for (auto value = values.begin(); value != values.end() && shown.size() < 4; ++value) {
        shown.push_back(concat(*value));
    }
    throw Error("has values such as ", join(shown, ", "),
                ", but a water mask is 0 on land and either 1 or 255 on water; pick the water with "
                "gdal_calc.py, as in --calc \"A==1\"");
}

}  // namespace

std::function<Bytes(const TileKey&)> open_water_mask(const std::string& name,
                                                     const Tiling& tiling) {
    const std::shared_ptr<GDALDataset> raster = open_raster(name);
    const auto source = about(name, [&] {
        return std::make_shared<RasterField>(
            raster, level_grid(tiling, 0, water_mask_side),
            RasterReading{.unit = 255 / water_value(*raster), .shrinking = GRIORA_Average});
    });
    return [source](const TileKey& key) {
        const Vec2 step(1 / tiles_per_root(key.level));
        const SampleWindow window{(Vec2(key.x, key.y) * double(water_mask_side) + 0.5) * step, step,
                                  water_mask_side, water_mask_side};
        Grid<float> values(water_mask_side, water_mask_side);
        resample_band(source->source_window(window), 0, values.view());
        Bytes mask(values.size());
        std::ranges::transform(values, mask.begin(), [](float v) {
            return v > 0 ? std::lround(std::min(v, 255.0F)) : 0;
        });
        return shortened_mask(std::move(mask));
    };
}

}  // namespace cesium_terrain
