// A thin wrapper of SQLite, which also reads files that only the host can open.
#pragma once

#include "core/stores/store_host.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace cesium_terrain {

struct HostVfs;

/// An SQLite file, with failures as Errors that name it. Not for several threads at once.
class Database {
public:
    enum class Access { read, write };

    class Statement {
    public:
        /// Starts again with these values for the parameters, in order.
        template <class... Values>
        Statement& with(const Values&... values) {
            reset();
            [[maybe_unused]] int index = 0;
            (bind(++index, values), ...);
            return *this;
        }

        /// Goes to the next row; false after the last.
        bool step();

        std::int64_t integer(int column) const;
        std::span<const std::uint8_t> blob(int column) const;
        std::string text(int column) const;

    private:
        friend Database;
        Statement(const Database& database, const char* sql);

        void reset();
        void bind(int index, std::int64_t value);
        void bind(int index, const std::string& value);
        void bind(int index, const Bytes& value);

        const Database& database_;
        std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
    };

    /// A virtual path can only be read.
    Database(const std::shared_ptr<const FileSystem>& files, std::string path, Access access);

    Statement prepare(const std::string& sql) const { return {*this, sql.c_str()}; }
    void execute(const char* sql) const;
    bool has_table(const std::string& name) const {
        return prepare("SELECT 1 FROM sqlite_master WHERE name = ?").with(name).step();
    }

private:
    void open(Access access, const char* file_system);
    bool lacks_room_for_locks() const;
    void check(int status) const;

    std::string path_;
    std::shared_ptr<HostVfs> vfs_;  ///< It must outlive the handle.
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace cesium_terrain
