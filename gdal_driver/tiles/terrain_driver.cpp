#include "gdal_driver/tiles/terrain_driver.hpp"

#include "gdal_driver/errors.hpp"
#include "gdal_driver/tiles/terrain_dataset.hpp"

namespace cesium_terrain {
namespace {

int identify(GDALOpenInfo* info) {
    return guarded(FALSE, [info] {
        const bool is_folder = info->bIsDirectory != 0;
        return int(
            TerrainDataset::has_prefix(info->pszFilename) ||
            ((is_folder || info->fpL != nullptr) && is_tileset(info->pszFilename, is_folder)));
    });
}

GDALDataset* open(GDALOpenInfo* info) {
    return guarded<GDALDataset*>(nullptr, [info]() -> GDALDataset* {
        if (identify(info) == FALSE) {
            return nullptr;
        }
        if (info->eAccess == GA_Update) {
            throw Error(info->pszFilename, ": terrain tiles open read-only");
        }
        return TerrainDataset::open(info->pszFilename, info->papszOpenOptions).release();
    });
}

}  // namespace

void register_terrain_driver() {
    if (GDALGetDriverByName(TerrainDataset::driver_name) != nullptr) {
        return;
    }
    auto driver = std::make_unique<GDALDriver>();
    driver->SetDescription(TerrainDataset::driver_name);
    driver->SetMetadataItem(GDAL_DMD_LONGNAME, "Cesium terrain tiles");
    driver->SetMetadataItem(GDAL_DMD_EXTENSION, "terrain");
    driver->SetMetadataItem(GDAL_DMD_CONNECTION_PREFIX, "CesiumTerrain:");
    driver->SetMetadataItem(GDAL_DCAP_RASTER, "YES");
    driver->SetMetadataItem(GDAL_DCAP_VIRTUALIO, "YES");
    driver->SetMetadataItem(GDAL_DMD_SUBDATASETS, "YES");
    driver->SetMetadataItem(GDAL_DMD_OPENOPTIONLIST, option_list_xml(tile_option_table()).c_str());
    driver->pfnIdentify = identify;
    driver->pfnOpen = open;
    GetGDALDriverManager()->RegisterDriver(driver.release());
}

}  // namespace cesium_terrain
