#include "gdal_driver/drivers.hpp"

#include "gdal_driver/datasets.hpp"
#include "gdal_driver/errors.hpp"
#include "gdal_driver/manage.hpp"
#include "gdal_driver/scene/scene_options.hpp"
#include "gdal_driver/scene/shade_dataset.hpp"
#include "gdal_driver/stores/url.hpp"
#include "gdal_driver/tiles/address.hpp"
#include "gdal_driver/tiles/layer.hpp"
#include "gdal_driver/tiles/terrain_dataset.hpp"
#include "gdal_driver/writer/write_tileset.hpp"
#include "gdal_driver/writer/writer_options.hpp"

namespace cesium_terrain {
namespace {

int identify_terrain(GDALOpenInfo* info) {
    return guarded(GDAL_IDENTIFY_FALSE, [info] {
        const bool is_folder = info->bIsDirectory != 0;
        if (without_prefix(info->pszFilename, TerrainDataset::driver_name)) {
            return GDAL_IDENTIFY_TRUE;
        }
        // To tell, its list of files must be read, which is most of the work of opening it.
        if ((is_folder || info->fpL != nullptr) && is_zip(info->pszFilename)) {
            return info->eAccess == GA_Update ? GDAL_IDENTIFY_FALSE : GDAL_IDENTIFY_UNKNOWN;
        }
        return (is_folder || info->fpL != nullptr || is_url(info->pszFilename)) &&
                       is_tileset(info->pszFilename, is_folder)
                   ? GDAL_IDENTIFY_TRUE
                   : GDAL_IDENTIFY_FALSE;
    });
}

int identify_shade(GDALOpenInfo* info) {
    return guarded(FALSE, [info] {
        return int(without_prefix(info->pszFilename, ShadeDataset::driver_name).has_value());
    });
}

template <class Dataset, int (*identify)(GDALOpenInfo*)>
GDALDataset* open(GDALOpenInfo* info) {
    return guarded<GDALDataset*>(
        nullptr, Task::opening, info->pszFilename, [info]() -> GDALDataset* {
            const int claim = identify(info);
            if (claim == GDAL_IDENTIFY_FALSE) {
                return nullptr;
            }
            if (info->eAccess == GA_Update) {
                throw Error(without_secrets(info->pszFilename), ": opens read-only");
            }
            try {
                return Dataset::open(info->pszFilename, info->papszOpenOptions).release();
            } catch (const NotTerrain&) {
                if (claim == GDAL_IDENTIFY_UNKNOWN || is_url(info->pszFilename)) {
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

GDALDataset* create_copy(const char* name, GDALDataset* source, int /*strict*/, OptionList options,
                         GDALProgressFunc progress, void* progress_data) {
    return guarded<GDALDataset*>(nullptr, Task::tiling, name, [&]() -> GDALDataset* {
        const std::string path = TerrainDataset::path_in(name);
        if (write_tileset(*source, path, options, {progress, progress_data})) {
            return TerrainDataset::open(path, nullptr).release();
        }
        // A shard is no tileset yet, but GDAL takes null for failure.
        return GetGDALDriverManager()->GetDriverByName("MEM")->Create("", 1, 1, 1, GDT_Float32,
                                                                      nullptr);
    });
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
    terrain->SetMetadataItem(GDAL_DMD_CREATIONDATATYPES,
                             "Byte Int16 UInt16 Int32 UInt32 Float32 Float64");
    terrain->SetMetadataItem(GDAL_DMD_CREATIONOPTIONLIST,
                             option_list_xml(writer_option_table(), "CreationOptionList").c_str());
    terrain->pfnCreateCopy = create_copy;
    manage_tilesets_with(*terrain);
    auto shade = make_driver<ShadeDataset, identify_shade>(
        "Terrain and buildings, lit and shadowed", shade_option_table());
    refuse_to_manage_with(*shade);
    GetGDALDriverManager()->RegisterDriver(shade.release());
    GetGDALDriverManager()->RegisterDriver(terrain.release());
}

void put_drivers_first() {
    GDALDriverManager& manager = *GetGDALDriverManager();
    const GDALDriver* ours = manager.GetDriverByName(ShadeDataset::driver_name);
    std::vector<GDALDriver*> ahead;
    for (int i = 0; ours != nullptr && manager.GetDriver(i) != ours; ++i) {
        ahead.push_back(manager.GetDriver(i));
    }
    for (GDALDriver* driver : ahead) {
        manager.DeregisterDriver(driver);
        manager.RegisterDriver(driver);
    }
}

}  // namespace cesium_terrain
