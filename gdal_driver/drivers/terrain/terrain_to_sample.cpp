#include "gdal_driver/drivers/terrain/terrain_to_sample.hpp"

#include "core/stores/url.hpp"
#include "gdal_driver/drivers/terrain/terrain_dataset.hpp"
#include "gdal_driver/host/errors.hpp"

namespace cesium_terrain {
namespace {

bool is_terrain_driver(const GDALDriver* driver) {
    return driver != nullptr && EQUAL(driver->GetDescription(), TerrainDataset::driver_name);
}

bool names_dem(const std::string& name) {
    // To identify these would cost a request, or as much as opening them.
    if (const std::string lowered = lower_case(name); is_url(name) || lowered.ends_with(".zip")) {
        const std::string path = lowered.substr(0, lowered.find('?'));
        return path.ends_with(".tif") || path.ends_with(".tiff") || path.ends_with(".hgt.zip");
    }
    const ErrorTrap opening_gives_the_reason;
    GDALDriverH driver = GDALIdentifyDriverEx(name.c_str(), GDAL_OF_RASTER, nullptr, nullptr);
    return driver != nullptr && !is_terrain_driver(GDALDriver::FromHandle(driver));
}

void check_dem(GDALDataset& dem, CSLConstList given) {
    if (is_terrain_driver(dem.GetDriver())) {
        throw Error("a tileset that is wrapped by GDAL_OF_THREAD_SAFE cannot be sampled");
    }
    if (dem.GetRasterCount() >= 3 && dem.GetRasterBand(1)->GetRasterDataType() == GDT_Byte) {
        throw Error("is a picture, and neither Cesium terrain nor a DEM");
    }
    if (dem.GetSpatialRef() == nullptr) {
        throw Error(
            "not a CesiumTerrain dataset, nor a DEM with a CRS; gdal_translate -a_srs gives it "
            "one");
    }
    for (const OptionSpec& option : option_table<TileOptions>()) {
        if (CSLFindName(given, option.name.c_str()) >= 0) {
            throw Error("is a DEM, and `", option.name, "` applies only to tilesets");
        }
    }
}

}  // namespace

TerrainInput terrain_to_sample(GDALDataset* dataset, const std::string& name, CSLConstList given,
                               std::optional<double> unit_m, const Context& context) {
    TerrainInput terrain =
        dataset != nullptr ? TerrainInput::of({dataset, [](GDALDataset*) {}}, unit_m, context)
        : names_dem(name)  ? TerrainInput::open(name, {}, unit_m, context)
                           : TerrainInput::of(TerrainDataset::open(name, given), unit_m, context);
    if (terrain.tiles() != nullptr) {
        terrain.tiles()->placed_surface();  // It throws for a water mask or an unplaced tile.
    } else {
        about(without_secrets(name), [&] { check_dem(*terrain.dataset, given); });
    }
    return terrain;
}

}  // namespace cesium_terrain
