#pragma once

#include <memory>

#include "gdal_driver/files.hpp"

namespace cesium_terrain {

/// The way to a tileset's files, for any thread. This one goes through GDAL's file systems.
class FileTree {
public:
    virtual ~FileTree() = default;

    virtual std::optional<Bytes> read(const std::string& path, std::size_t limit_bytes) const {
        return read_file(path, limit_bytes);
    }
    virtual std::vector<std::string> list(const std::string& folder) const {
        return list_folder(folder);
    }
    virtual bool has(const std::string& path) const { return exists(path); }
};

}  // namespace cesium_terrain
