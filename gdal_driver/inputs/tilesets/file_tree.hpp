#pragma once

#include <memory>

#include "gdal_driver/host/files.hpp"

namespace cesium_terrain {

/// The way to a tileset's files, for any thread. This one goes through GDAL's file systems. A
/// relative path keeps its meaning when the program changes its working folder.
class FileTree {
public:
    FileTree();
    virtual ~FileTree() = default;

    /// Makes GDAL ask a remote file's server again.
    static void forget(const std::string& path);

    /// As read_file(), but a server's 403 throws a RefusedReply.
    virtual std::optional<Bytes> read(const std::string& path, std::size_t limit_bytes) const;
    virtual std::vector<std::string> list(const std::string& folder) const {
        return list_folder(whole(folder));
    }
    virtual bool has(const std::string& path) const;

private:
    std::string whole(const std::string& path) const;

    std::string working_folder_;
};

}  // namespace cesium_terrain
