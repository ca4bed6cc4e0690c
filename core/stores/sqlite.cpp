#include "core/stores/sqlite.hpp"

#include <sqlite3.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/stores/paths.hpp"

namespace cesium_terrain {

#ifdef _WIN32
constexpr const char* lockless_files = "win32-none";
#else
constexpr const char* lockless_files = "unix-none";
#endif

/// An SQLite file system that reads one database through the host, as if it could never change.
struct HostVfs : sqlite3_vfs {
    explicit HostVfs(std::shared_ptr<const FileSystem> host_files)
        : sqlite3_vfs(*sqlite3_vfs_find(nullptr)), files(std::move(host_files)) {
        zName = name.c_str();
        szOsFile = sizeof(File);
        mxPathname = 8192;
        xOpen = open;
        xFullPathname = [](sqlite3_vfs*, const char* path, int size, char* full) {
            sqlite3_snprintf(size, full, "%s", path);
            return SQLITE_OK;
        };
        sqlite3_vfs_register(this, 0);
    }
    ~HostVfs() { sqlite3_vfs_unregister(this); }

    struct File : sqlite3_file {
        HostVfs* vfs;
    };

    static int measure(sqlite3_file* file, sqlite3_int64* size) {
        *size = static_cast<File*>(file)->vfs->file_size;
        return SQLITE_OK;
    }

    static int read(sqlite3_file* file, void* data, int size, sqlite3_int64 offset) {
        HostVfs& vfs = *static_cast<File*>(file)->vfs;
        try {
            const Bytes got = vfs.read_range(offset, size);
            std::fill_n(std::ranges::copy(got, static_cast<char*>(data)).out, size - got.size(), 0);
            // SQLite takes a short read for zeros, which is right only past the end.
            return std::ssize(got) == size                     ? SQLITE_OK
                   : offset + std::ssize(got) >= vfs.file_size ? SQLITE_IOERR_SHORT_READ
                                                               : SQLITE_IOERR_READ;
        } catch (const std::exception& error) {
            vfs.failure = concat(": ", error.what());
            return SQLITE_IOERR_READ;
        }
    }

    static int open(sqlite3_vfs* self, const char* path, sqlite3_file* file, int flags,
                    int* given_flags) {
        static constexpr sqlite3_io_methods methods = {
            .iVersion = 1,
            .xClose = [](sqlite3_file*) { return SQLITE_OK; },
            .xRead = read,
            .xFileSize = measure,
            .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
            .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
            .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
            .xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_IMMUTABLE; },
        };
        HostVfs& vfs = *static_cast<HostVfs*>(self);
        file->pMethods = nullptr;
        if ((flags & SQLITE_OPEN_MAIN_DB) == 0) {
            return SQLITE_CANTOPEN;
        }
        try {
            vfs.read_range = vfs.files->open(path);
            vfs.file_size = sqlite3_int64(vfs.files->size_of(path).value());
        } catch (const std::exception&) {
            return SQLITE_CANTOPEN;
        }
        *static_cast<File*>(file) = {{&methods}, &vfs};
        if (given_flags != nullptr) {
            *given_flags = flags;
        }
        return SQLITE_OK;
    }

    std::shared_ptr<const FileSystem> files;
    std::string name = concat("cesium-terrain-", this);
    RangeReader read_range;
    sqlite3_int64 file_size = 0;
    std::string failure;  ///< What the host said of a read that failed, since SQLite cannot tell.
};

Database::Database(const std::shared_ptr<const FileSystem>& files, std::string path, Access access)
    : path_(std::move(path)), handle_(nullptr, &sqlite3_close_v2) {
    const auto through_host = [&] {
        vfs_ = vfs_ ? vfs_ : std::make_shared<HostVfs>(files);
        return vfs_->zName;
    };
    open(access, is_virtual(path_) ? through_host() : nullptr);
    if (access == Access::read && lacks_room_for_locks()) {
        // A writer would have made those files, so there is none, and no need for locks. A log that
        // was copied along with it holds the newest rows, and gets its index in memory.
        const bool has_log = files->has(path_ + "-wal");
        open(access, has_log ? lockless_files : through_host());
        execute("PRAGMA locking_mode = EXCLUSIVE");
    }
    execute("PRAGMA trusted_schema = OFF; PRAGMA temp_store = MEMORY");
}

void Database::open(Access access, const char* file_system) {
    sqlite3* handle = nullptr;
    const int flags =
        access == Access::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    const int status = sqlite3_open_v2(absolute_path(path_).c_str(), &handle,
                                       flags | SQLITE_OPEN_NOMUTEX, file_system);
    handle_.reset(handle);
    check(status);
    constexpr int patience_ms = 10'000;  // An update locks the file for a moment.
    sqlite3_busy_timeout(handle, patience_ms);
}

/// In WAL mode, even a reader makes files beside the database.
bool Database::lacks_room_for_locks() const {
    sqlite3_exec(handle_.get(), "PRAGMA schema_version", nullptr, nullptr, nullptr);
    const int status = sqlite3_extended_errcode(handle_.get());
    return status == SQLITE_READONLY_DIRECTORY || status == SQLITE_CANTOPEN;
}

void Database::check(int status) const {
    if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE) {
        throw Error(path_, ": ", sqlite3_errmsg(handle_.get()), vfs_ ? vfs_->failure : "");
    }
}

void Database::execute(const char* sql) const {
    check(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr));
}

Database::Statement::Statement(const Database& database, const char* sql)
    : database_(database), handle_(nullptr, &sqlite3_finalize) {
    sqlite3_stmt* handle = nullptr;
    database.check(sqlite3_prepare_v2(database.handle_.get(), sql, -1, &handle, nullptr));
    handle_.reset(handle);
}

bool Database::Statement::step() {
    const int status = sqlite3_step(handle_.get());
    database_.check(status);
    return status == SQLITE_ROW;
}

std::int64_t Database::Statement::integer(int column) const {
    return sqlite3_column_int64(handle_.get(), column);
}

std::span<const std::uint8_t> Database::Statement::blob(int column) const {
    const auto* data = static_cast<const std::uint8_t*>(sqlite3_column_blob(handle_.get(), column));
    return {data, std::size_t(sqlite3_column_bytes(handle_.get(), column))};
}

std::string Database::Statement::text(int column) const {
    const auto bytes = blob(column);
    return {bytes.begin(), bytes.end()};
}

void Database::Statement::reset() {
    sqlite3_reset(handle_.get());
}

void Database::Statement::bind(int index, std::int64_t value) {
    database_.check(sqlite3_bind_int64(handle_.get(), index, value));
}

void Database::Statement::bind(int index, const std::string& value) {
    database_.check(
        sqlite3_bind_text(handle_.get(), index, value.data(), int(value.size()), SQLITE_TRANSIENT));
}

void Database::Statement::bind(int index, const Bytes& value) {
    database_.check(
        sqlite3_bind_blob(handle_.get(), index, value.data(), int(value.size()), SQLITE_TRANSIENT));
}

}  // namespace cesium_terrain
