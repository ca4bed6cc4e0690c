// The symbols that the loadable module exports: GDAL's, and those that the Python package calls.
// The latter return null, or an error as text that lasts until the thread's next call.

#include <gdal_priv.h>

#include "gdal_driver/check/check_tileset.hpp"
#include "gdal_driver/datasets.hpp"
#include "gdal_driver/drivers.hpp"
#include "gdal_driver/errors.hpp"
#include "gdal_driver/sampling/sample_layers.hpp"
#include "gdal_driver/tiles/terrain_dataset.hpp"
#include "gdal_driver/write_raster.hpp"
#include "gdal_driver/write_watch.hpp"
#include "gdal_driver/writer/write_tileset.hpp"

#ifdef _WIN32
#define NOMINMAX
#include <windows.h>
#define EXPORTED extern "C" __declspec(dllexport)
#else
#include <dlfcn.h>
#define EXPORTED extern "C" __attribute__((visibility("default")))
#endif

using namespace cesium_terrain;

namespace {

/// The file that this code was loaded from.
std::string module_path() {
    static const char inside = 0;
#ifdef _WIN32
    HMODULE module = nullptr;
    std::wstring path(32768, L'\0');
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, &inside, &module);
    GetModuleFileNameW(module, path.data(), DWORD(path.size()));
    return take_text(CPLRecodeFromWChar(path.c_str(), CPL_ENC_UCS2, CPL_ENC_UTF8));
#else
    Dl_info found{};
    return dladdr(&inside, &found) != 0 ? found.dli_fname : "";
#endif
}

template <class Work>
const char* error_of(Task task, const char* name, Work&& work) {
    thread_local std::string message;
    const ErrorTrap trap(ErrorTrap::Warnings::pass_on);
    if (guarded(false, task, name, [&] { return work(), true; })) {
        return nullptr;
    }
    message = trap.cause();
    return message.c_str();
}

/// `dataset` or, if that is null, the tileset `name`.
std::shared_ptr<const TerrainDataset> terrain_of(GDALDatasetH dataset, const char* name) {
    if (dataset == nullptr) {
        return TerrainDataset::open(name, nullptr);
    }
    if (const auto* terrain = dynamic_cast<TerrainDataset*>(GDALDataset::FromHandle(dataset))) {
        return {terrain, [](const TerrainDataset*) {}};
    }
    throw Error(name, ": not a CesiumTerrain dataset, or one wrapped by GDAL_OF_THREAD_SAFE");
}

}  // namespace

EXPORTED void GDALRegister_CesiumTerrain() {
    if (!GDAL_CHECK_VERSION("CesiumTerrain") ||
        GDALGetDriverByName(TerrainDataset::driver_name) != nullptr) {
        return;
    }
    guarded(false, [] {
        register_drivers();
        install_write_watch();
        GDALDriverH driver = GDALGetDriverByName(TerrainDataset::driver_name);
        GDALSetMetadataItem(driver, "VERSION", PROJECT_VERSION, "MODULE");
        GDALSetMetadataItem(driver, "PATH", module_path().c_str(), "MODULE");
        return true;
    });
}

/// Registers the drivers in a process where GDAL has not found them by itself.
EXPORTED void CesiumTerrainRegisterLate() {
    const bool is_first = GDALGetDriverCount() == 0;
    GDALRegister_CesiumTerrain();
    if (is_first) {
        GDALAllRegister();
    }
    guarded(false, [] { return put_drivers_first(), true; });
}

/// Writes the heights of `count` points. `level` may be null.
EXPORTED const char* CesiumTerrainSample(GDALDatasetH dataset, const char* name, const int* level,
                                         std::size_t count, const double* lon_deg,
                                         const double* lat_deg, double* heights_m) {
    return error_of(Task::sampling, name, [&] {
        terrain_of(dataset, name)
            ->sample({lon_deg, count}, {lat_deg, count}, {heights_m, count},
                     level != nullptr ? std::optional(*level) : std::nullopt);
    });
}

/// Copies a vector file with heights. `options` are those of sampling_option_table().
EXPORTED const char* CesiumTerrainDrape(GDALDatasetH dataset, const char* name, const char* input,
                                        const char* output, CSLConstList options,
                                        GDALProgressFunc progress, std::size_t* off_terrain) {
    return error_of(Task::sampling, name, [&] {
        *off_terrain = sample_layers(*terrain_of(dataset, name),
                                     LayerSampling::parse(input, output, options), {progress})
                           .off_terrain;
    });
}

/// Writes any raster whole or not at all. `options` are those of output_option_table().
EXPORTED const char* CesiumTerrainSave(GDALDatasetH dataset, const char* path, CSLConstList options,
                                       GDALProgressFunc progress) {
    return error_of(Task::saving, path, [&] {
        GDALDataset& source = *GDALDataset::FromHandle(dataset);

        write_raster(source, RasterOutput::parse(path, options), files_of(source), {progress});
    });
}

/// As the driver's CreateCopy, but GDAL does not first delete a raster that is in the way.
EXPORTED const char* CesiumTerrainWrite(GDALDatasetH dataset, const char* name,
                                        CSLConstList options, GDALProgressFunc progress) {
    return error_of(Task::tiling, name, [&] {
        write_tileset(*GDALDataset::FromHandle(dataset), TerrainDataset::path_in(name), options,
                      {progress});
    });
}

/// Checks a tileset. The report lasts as an error would.
EXPORTED const char* CesiumTerrainCheck(const char* name, CSLConstList open_options,
                                        GDALProgressFunc progress, const char** json_report) {
    return error_of(Task::checking, name, [&] {
        thread_local std::string json;
        json = check_tileset(name, TileOptions::parse(open_options), {progress}).json();
        *json_report = json.c_str();
    });
}
