#pragma once

#include "core/formats/zip_directory.hpp"
#include "gdal_driver/inputs/tilesets/file_handles.hpp"
#include "gdal_driver/inputs/tilesets/file_tree.hpp"

namespace cesium_terrain {

inline constexpr std::string_view zip_prefix = "/vsizip/";

/// The files in a zip file, by their /vsizip/ paths. GDAL is slow to list an archive, opens it anew
/// for each file, and does not check a stored file's checksum. Rare methods of compression are left
/// to it.
class ZipArchive final : public FileTree {
public:
    /// Null unless `path` is a /vsizip/ path into a zip file whose list can be read.
    static std::shared_ptr<const FileTree> holding(const std::string& path);

    /// `root` is the /vsizip/ path of its top, with a slash at the end.
    ZipArchive(std::string root, const std::string& file, std::uint64_t file_size);
    ~ZipArchive() override;

    std::optional<Bytes> read(const std::string& path, std::size_t limit_bytes) const override;
    std::vector<std::string> list(const std::string& folder) const override;
    bool has(const std::string& path) const override;

private:
    struct Handle;

    /// The name that a path has in the archive; nothing if it leads out of it.
    std::optional<std::string> inside(const std::string& path) const;

    ZipDirectory::ReadAt reader() const;

    std::string root_;
    FileHandles<Handle> handles_;
    ZipDirectory directory_;
};

}  // namespace cesium_terrain
