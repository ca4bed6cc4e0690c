#include "gdal_driver/drivers/manage.hpp"

#include "core/stores/store_table.hpp"
#include "core/stores/url.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/staged_output.hpp"
#include "gdal_driver/host/stores/gdal_store_host.hpp"
#include "gdal_driver/inputs/tilesets/tileset_dataset.hpp"

namespace cesium_terrain {
namespace {

/// GDAL deletes what is in the way before it calls create_copy, and nothing tells that call from a
/// user's. An old tileset must stay until its successor is complete. After a failure here, newer
/// versions would refuse a folder and unlink a file.
CPLErr keep_terrain(const char* name) {
    CPLDebug("CesiumTerrain", "%s stays: GDAL does not delete terrain",
             without_secrets(name).c_str());
    return CE_None;
}

/// The path of a dataset that is one file. Throws for any other.
std::string only_file_of(const char* name) {
    std::string path = tileset_path_in(name);
    const StoreKind* store = is_url(path) ? nullptr : store_at(path, gdal_store_host());
    if (store == nullptr || !(store->is_archive() || store == &single_tile_store)) {
        throw Error(without_secrets(path),
                    ": GDAL moves and copies only files, but this is a tree "
                    "of them; move or copy its folder");
    }
    return path;
}

/// `transfer` is CPLMoveFile or CPLCopyFile.
template <int (*transfer)(const char*, const char*)>
CPLErr transfer_terrain(const char* to, const char* from) {
    return guarded(CE_Failure, [=] {
        const std::string file = only_file_of(from);
        const std::string target = tileset_path_in(to);
        refuse_to_replace(target, true, {file});
        if (const ErrorTrap trap; transfer(target.c_str(), file.c_str()) != 0) {
            throw Error(target, ": cannot be written: ", trap.cause(VSIStrerror(errno)));
        }
        return CE_None;
    });
}

CPLErr refuse(const char* name) {
    CPLError(CE_Failure, CPLE_NotSupported, "%s: is drawn on demand, and has no files of its own",
             without_secrets(name).c_str());
    return CE_Failure;
}

}  // namespace

void manage_tilesets_with(GDALDriver& driver) {
    driver.pfnDelete = keep_terrain;
    driver.pfnRename = transfer_terrain<CPLMoveFile>;
    driver.pfnCopyFiles = transfer_terrain<CPLCopyFile>;
}

void refuse_to_manage_with(GDALDriver& driver) {
    driver.pfnDelete = refuse;
    driver.pfnRename =
        driver.pfnCopyFiles = [](const char*, const char* from) { return refuse(from); };
}

}  // namespace cesium_terrain
