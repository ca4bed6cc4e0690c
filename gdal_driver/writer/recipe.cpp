#include "gdal_driver/writer/recipe.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "gdal_driver/datasets.hpp"
#include "gdal_driver/writer/post_source.hpp"

namespace cesium_terrain {
namespace {

std::function<Bytes(const TileKey&)> open_water_mask(const std::string& name,
                                                     const Tiling& tiling) {
    const std::shared_ptr<GDALDataset> raster = open_raster(name);
    std::array<double, 2> range{};
    raster->GetRasterBand(1)->ComputeRasterMinMax(TRUE, range.data());
    const double to_bytes = range[1] > 1 ? 1 : 255;
    const auto source = about(name, [&] {
        return std::make_shared<DatasetSource>(
            raster, 1, to_bytes, level_grid(tiling, 0, water_mask_side), GRIORA_Average);
    });
    return [source](const TileKey& key) {
        const Vec2 step(1 / tiles_per_root(key.level));
        const SampleWindow window{(Vec2(key.x, key.y) * double(water_mask_side) + 0.5) * step, step,
                                  water_mask_side, water_mask_side};
        Grid<float> values(water_mask_side, water_mask_side);
        resample_band(source->excerpt(window), 0, values.view());
        Bytes mask(values.size());
        std::transform(values.begin(), values.end(), mask.begin(),
                       [](float v) { return v > 0 ? std::lround(std::min(v, 255.0F)) : 0; });
        const bool is_even = std::count(mask.begin(), mask.end(), mask.front()) == std::ssize(mask);
        mask.resize(is_even && mask.front() % 255 == 0 ? 1 : mask.size());
        return mask;
    };
}

}  // namespace

void check_is_dem(GDALDataset& dem) {
    const bool has_alpha = dem.GetRasterCount() == 2 &&
                           dem.GetRasterBand(2)->GetColorInterpretation() == GCI_AlphaBand;
    if (dem.GetRasterCount() != 1 && !has_alpha) {
        throw Error("has ", dem.GetRasterCount(), " bands, but terrain is one; choose it with -b");
    }
    if (GDALDataTypeIsComplex(dem.GetRasterBand(1)->GetRasterDataType()) != 0) {
        throw Error("has complex values, which are no heights");
    }
}

std::string vertical_crs_of(GDALDataset& dem, const Options& options) {
    if (const auto given = options.text("VERTICAL_CRS")) {
        return lower_case(*given) == "none" ? "" : *given;
    }
    if (const OGRSpatialReference* crs = dem.GetSpatialRef();
        crs != nullptr && crs->IsVertical() != 0) {
        return to_wkt(*crs);
    }
    const char* converted = dem.GetMetadataItem("VERTICAL_CRS");  // As this driver leaves it.
    return converted != nullptr ? converted : "";
}

TileRecipe parse_recipe(GDALDataset& dem, const Options& options, bool to_folder) {
    TileRecipe recipe;
    recipe.tiling =
        Tiling(options.choice<Projection>("PROJECTION").value_or(Projection::geographic));
    recipe.encoding = options.choice<Encoding>("FORMAT").value_or(Encoding::heightmap);
    const bool is_mesh = recipe.encoding == Encoding::mesh;
    const auto level = options.integer("MAXZOOM", 0, 23);
    recipe.deepest_level = level ? *level : lossless_level(dem, recipe.tiling);
    recipe.fill_m = float(
        options.number("FILL", is_mesh ? -100'000 : -1000, is_mesh ? 100'000 : 12107).value_or(0));
    recipe.gzip = options.choice<bool>("COMPRESS").value_or(!to_folder);
    recipe.normals = options.flag("NORMALS").value_or(false);
    recipe.max_error_m = options.number("MAX_ERROR", 0, 1e6);
    if (!is_mesh && (recipe.normals || recipe.max_error_m)) {
        throw Error("NORMALS and MAX_ERROR are for FORMAT=MESH");
    }
    if (const auto water = options.text("WATER_MASK")) {
        recipe.water_mask = open_water_mask(*water, recipe.tiling);
    }
    return recipe;
}

}  // namespace cesium_terrain
