// Registers the drivers, when GDAL loads the module or the Python package does.

#include "gdal_driver/drivers/drivers.hpp"
#include "gdal_driver/host/write_watch.hpp"
#include "gdal_driver/inputs/tilesets/tileset_dataset.hpp"
#include "plugin/gdal/entry_point.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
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

}  // namespace

EXPORTED void GDALRegister_CesiumTerrain() {
    if (!GDAL_CHECK_VERSION("CesiumTerrain") ||
        GDALGetDriverByName(TilesetDataset::driver_name) != nullptr) {
        return;
    }
    guarded(false, [] {
        register_drivers();
        install_write_watch();
        GDALDriverH driver = GDALGetDriverByName(TilesetDataset::driver_name);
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
