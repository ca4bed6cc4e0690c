#include "gdal_driver/drivers/drivers.hpp"

#include "core/stores/store_table.hpp"
#include "core/stores/url.hpp"
#include "gdal_driver/drivers/manage.hpp"
#include "gdal_driver/drivers/shade/shade_dataset.hpp"
#include "gdal_driver/drivers/terrain/terrain_dataset.hpp"
#include "gdal_driver/drivers/vrt/stored_grids.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/stores/gdal_store_host.hpp"
#include "gdal_driver/jobs/shade/shade_job.hpp"
#include "gdal_driver/jobs/tile/write_tileset.hpp"

namespace cesium_terrain {
namespace {

/// Whether the user has allowed this driver and no other, as with -if.
bool is_forced(const GDALOpenInfo& info) {
    return CSLCount(info.papszAllowedDrivers) == 1 &&
           EQUAL(info.papszAllowedDrivers[0], TerrainDataset::driver_name);
}

/// Before a copy, GDAL opens the destination in this way. If one of its files is the source's too,
/// GDAL unlinks all the others that it lists, and asks no driver.
bool may_be_destination(const GDALOpenInfo& info) {
    return is_forced(info) && (info.nOpenFlags & GDAL_OF_VERBOSE_ERROR) == 0 &&
           CSLCount(info.papszOpenOptions) == 0;
}

int recognize_terrain(GDALOpenInfo* info) {
    return guarded(GDAL_IDENTIFY_FALSE, [info] {
        note_if_vrt(*info);
        const std::string path = info->pszFilename;
        if (without_prefix(path, TerrainDataset::driver_name) ||
            rgb_codec_named(CSLFetchNameValueDef(info->papszOpenOptions, "ENCODING", "")) !=
                &unknown_rgb_codec) {
            return GDAL_IDENTIFY_TRUE;
        }
        const PathType type = info->bIsDirectory != 0 ? PathType::folder
                              : is_url(path)          ? PathType::remote
                              : info->fpL != nullptr  ? PathType::file
                                                      : PathType::absent;
        const IsTerrain answer = identify_tileset({gdal_store_host(), path, type});
        // To a writer, an unfinished tileset must not seem to be there.
        if (answer == IsTerrain::maybe && info->eAccess != GA_Update) {
            return GDAL_IDENTIFY_UNKNOWN;
        }
        return answer == IsTerrain::yes ? GDAL_IDENTIFY_TRUE : GDAL_IDENTIFY_FALSE;
    });
}

int identify_terrain(GDALOpenInfo* info) {
    return is_forced(*info) ? GDAL_IDENTIFY_TRUE : recognize_terrain(info);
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
                // With the prefix, a VRT that names a forced dataset can open it again.
                const bool needs_prefix =
                    is_forced(*info) && recognize_terrain(info) != GDAL_IDENTIFY_TRUE;
                auto dataset =
                    Dataset::open(concat(needs_prefix ? concat(Dataset::driver_name, ':') : "",
                                         info->pszFilename),
                                  info->papszOpenOptions);
                if constexpr (std::is_same_v<Dataset, TerrainDataset>) {
                    if (may_be_destination(*info)) {
                        dataset->list_only_first_file();
                    }
                }
                return dataset.release();
            } catch (const NotTerrain&) {
                if (!is_forced(*info) &&
                    (claim == GDAL_IDENTIFY_UNKNOWN || is_url(info->pszFilename))) {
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
        // GDAL has tried to open the destination. If that failed, as it does on an unfinished
        // write, Python would take the error that is left for this call's.
        CPLErrorReset();
        const std::string path = tileset_path_in(name);
        if (write_tileset(*source, path, parse_request<TileRequest>(options),
                          gdal_context(gdal_progress(progress, progress_data)))
                .is_finished) {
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
    auto terrain = make_driver<TerrainDataset, identify_terrain>("Cesium terrain tiles",
                                                                 option_table<TileOptions>());
    terrain->SetMetadataItem(GDAL_DMD_EXTENSION, "terrain");
    terrain->SetMetadataItem(GDAL_DCAP_VIRTUALIO, "YES");
    terrain->SetMetadataItem(GDAL_DMD_SUBDATASETS, "YES");
    terrain->SetMetadataItem(GDAL_DMD_CREATIONDATATYPES,
                             "Byte Int16 UInt16 Int32 UInt32 Float32 Float64");
    terrain->SetMetadataItem(
        GDAL_DMD_CREATIONOPTIONLIST,
        option_list_xml(option_table<TileRequest>(), "CreationOptionList").c_str());
    terrain->pfnCreateCopy = create_copy;
    manage_tilesets_with(*terrain);
    auto shade = make_driver<ShadeDataset, identify_shade>(
        "Terrain and buildings, lit and shadowed", option_table<ShadeRequest>());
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
