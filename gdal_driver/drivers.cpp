#include "gdal_driver/drivers.hpp"

#include "gdal_driver/datasets.hpp"
#include "gdal_driver/errors.hpp"
#include "gdal_driver/scene/scene_options.hpp"
#include "gdal_driver/scene/shade_dataset.hpp"
#include "gdal_driver/stores/url.hpp"
#include "gdal_driver/tiles/layer.hpp"
#include "gdal_driver/tiles/terrain_dataset.hpp"

namespace cesium_terrain {
namespace {

int identify_terrain(GDALOpenInfo* info) {
    return guarded(FALSE, [info] {
        const bool is_folder = info->bIsDirectory != 0;
        return int(without_prefix(info->pszFilename, TerrainDataset::driver_name) ||
                   ((is_folder || info->fpL != nullptr || is_url(info->pszFilename)) &&
                    is_tileset(info->pszFilename, is_folder)));
    });
}

int identify_shade(GDALOpenInfo* info) {
    return guarded(FALSE, [info] {
        return int(without_prefix(info->pszFilename, ShadeDataset::driver_name).has_value());
    });
}

template <class Dataset, int (*identify)(GDALOpenInfo*)>
GDALDataset* open(GDALOpenInfo* info) {
    return guarded<GDALDataset*>(nullptr, [info]() -> GDALDataset* {
        if (identify(info) == FALSE) {
            return nullptr;
        }
        if (info->eAccess == GA_Update) {
            throw Error(without_secrets(info->pszFilename), ": opens read-only");
        }
        try {
            return Dataset::open(info->pszFilename, info->papszOpenOptions).release();
        } catch (const NotTerrain&) {
            if (is_url(info->pszFilename)) {
                return nullptr;  // Left to other drivers.
            }
            throw;
        }
    });
}

template <class Dataset, int (*identify)(GDALOpenInfo*)>
std::unique_ptr<GDALDriver> make_driver(const char* long_name, const OptionTable& open_options) {
    auto driver = std::make_unique<GDALDriver>();
    driver->SetDescription(Dataset::driver_name);
    driver->SetMetadataItem(GDAL_DMD_LONGNAME, long_name);
    driver->SetMetadataItem(GDAL_DMD_CONNECTION_PREFIX, concat(Dataset::driver_name, ':').c_str());
    driver->SetMetadataItem(GDAL_DCAP_RASTER, "YES");
    driver->SetMetadataItem(GDAL_DMD_OPENOPTIONLIST, option_list_xml(open_options).c_str());
    driver->pfnIdentify = identify;
    driver->pfnOpen = open<Dataset, identify>;
    return driver;
}

}  // namespace

void register_drivers() {
    if (GDALGetDriverByName(TerrainDataset::driver_name) != nullptr) {
        return;
    }
    auto terrain =
        make_driver<TerrainDataset, identify_terrain>("Cesium terrain tiles", tile_option_table());
    terrain->SetMetadataItem(GDAL_DMD_EXTENSION, "terrain");
    terrain->SetMetadataItem(GDAL_DCAP_VIRTUALIO, "YES");
    terrain->SetMetadataItem(GDAL_DMD_SUBDATASETS, "YES");
    auto shade = make_driver<ShadeDataset, identify_shade>(
        "Terrain and buildings, lit and shadowed", shade_option_table());
    GetGDALDriverManager()->RegisterDriver(shade.release());
    GetGDALDriverManager()->RegisterDriver(terrain.release());
}

}  // namespace cesium_terrain
