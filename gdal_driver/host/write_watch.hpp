// Many of GDAL's drivers ignore a write that fails, and report success on a full disk. So they are
// given their folder through a virtual file system that passes everything on and notes failures.
#pragma once

#include <atomic>
#include <memory>
#include <string>

namespace cesium_terrain {

/// Adds that file system to GDAL. Call it with the drivers, before other threads use GDAL.
void install_write_watch();

/// Watches the writes to a local folder that are made through path().
class WriteWatch {
public:
    explicit WriteWatch(const std::string& folder);
    ~WriteWatch();
    WriteWatch(const WriteWatch&) = delete;
    WriteWatch& operator=(const WriteWatch&) = delete;

    /// The folder's name in the virtual file system.
    std::string path() const;

    /// The errno of the first failure, or 0.
    int error_number() const { return *error_number_; }

private:
    std::string folder_;
    std::shared_ptr<std::atomic<int>> error_number_;
};

}  // namespace cesium_terrain
