#include "gdal_driver/inputs/tilesets/sqlite.hpp"

#include <sqlite3.h>

#include "core/base/error.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/inputs/tilesets/sqlite_vfs.hpp"

namespace cesium_terrain {
namespace {

#ifdef _WIN32
constexpr const char* lockless_files = "win32-none";
#else
constexpr const char* lockless_files = "unix-none";
#endif

}  // namespace

Database::Database(std::string path, Access access)
    : path_(std::move(path)), handle_(nullptr, &sqlite3_close_v2) {
    open(access, is_virtual(path_) ? virtual_sqlite_files() : nullptr);
    if (access == Access::read && lacks_room_for_locks()) {
        // A writer would have made those files, so there is none, and no need for locks. A log that
        // was copied along with it holds the newest rows, and gets its index in memory.
        const bool has_log = exists(path_ + "-wal");
        open(access, has_log ? lockless_files : virtual_sqlite_files());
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
}

/// In WAL mode, even a reader makes files beside the database.
bool Database::lacks_room_for_locks() const {
    sqlite3_exec(handle_.get(), "PRAGMA schema_version", nullptr, nullptr, nullptr);
    const int status = sqlite3_extended_errcode(handle_.get());
    return status == SQLITE_READONLY_DIRECTORY || status == SQLITE_CANTOPEN;
}

void Database::check(int status) const {
    if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE) {
        throw Error(path_, ": ", sqlite3_errmsg(handle_.get()));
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
