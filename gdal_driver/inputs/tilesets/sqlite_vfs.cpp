#include "gdal_driver/inputs/tilesets/sqlite_vfs.hpp"

#include <cpl_vsi.h>
#include <sqlite3.h>

#include <algorithm>

namespace cesium_terrain {
namespace {

struct File : sqlite3_file {
    VSILFILE* handle;
};

VSILFILE* handle_of(sqlite3_file* file) {
    return static_cast<File*>(file)->handle;
}

int measure(sqlite3_file* file, sqlite3_int64* size) {
    const bool found_end = VSIFSeekL(handle_of(file), 0, SEEK_END) == 0;
    *size = sqlite3_int64(VSIFTellL(handle_of(file)));
    return found_end ? SQLITE_OK : SQLITE_IOERR_FSTAT;
}

int read(sqlite3_file* file, void* data, int size, sqlite3_int64 offset) {
    if (VSIFSeekL(handle_of(file), offset, SEEK_SET) != 0) {
        return SQLITE_IOERR_READ;
    }
    const std::size_t got = VSIFReadL(data, 1, size, handle_of(file));
    std::fill_n(static_cast<char*>(data) + got, size - got, 0);
    if (got == std::size_t(size)) {
        return SQLITE_OK;
    }
    // SQLite takes a short read for zeros, which is right only past the end.
    sqlite3_int64 file_size = 0;
    const bool is_at_end =
        measure(file, &file_size) == SQLITE_OK && offset + sqlite3_int64(got) >= file_size;
    return is_at_end ? SQLITE_IOERR_SHORT_READ : SQLITE_IOERR_READ;
}

// An immutable file is neither locked nor journalled.
constexpr sqlite3_io_methods methods = {
    .iVersion = 1,
    .xClose = [](sqlite3_file* file) { return VSIFCloseL(handle_of(file)), SQLITE_OK; },
    .xRead = read,
    .xFileSize = measure,
    .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_IMMUTABLE; },
};

int open(sqlite3_vfs* /*self*/, const char* path, sqlite3_file* file, int flags, int* given_flags) {
    VSILFILE* handle = (flags & SQLITE_OPEN_MAIN_DB) != 0 ? VSIFOpenL(path, "rb") : nullptr;
    static_cast<File*>(file)->handle = handle;
    file->pMethods = handle != nullptr ? &methods : nullptr;
    if (given_flags != nullptr) {
        *given_flags = flags;
    }
    return handle != nullptr ? SQLITE_OK : SQLITE_CANTOPEN;
}

sqlite3_vfs make_vfs() {
    sqlite3_vfs vfs = *sqlite3_vfs_find(nullptr);
    vfs.zName = "cesium-terrain";
    vfs.szOsFile = sizeof(File);
    vfs.mxPathname = 8192;
    vfs.xOpen = open;
    vfs.xFullPathname = [](sqlite3_vfs*, const char* path, int size, char* full) {
        sqlite3_snprintf(size, full, "%s", path);
        return SQLITE_OK;
    };
    return vfs;
}

}  // namespace

const char* virtual_sqlite_files() {
    static sqlite3_vfs vfs = make_vfs();
    [[maybe_unused]] static const int registered = sqlite3_vfs_register(&vfs, 0);
    return vfs.zName;
}

}  // namespace cesium_terrain
