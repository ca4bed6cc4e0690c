#include "gdal_driver/inputs/tilesets/file_tree.hpp"

#include <cpl_vsi_error.h>

#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/inputs/tilesets/access_probe.hpp"

namespace cesium_terrain {

FileTree::FileTree() : working_folder_(take_text(CPLGetCurrentDir())) {}

void FileTree::forget(const std::string& path) {
    if (is_virtual(path) && !VSIIsLocal(path.c_str())) {
        VSICurlPartialClearCache(path.c_str());
    }
}

std::optional<Bytes> FileTree::read(const std::string& path, std::size_t limit_bytes) const {
    try {
        return read_file(whole(path), limit_bytes);
    } catch (const Error& error) {
        const bool is_refused = VSIGetLastErrorNo() == VSIE_AWSAccessDenied ||
                                std::string_view(VSIGetLastErrorMsg()).ends_with(": 403");
        forget(path);  // GDAL 3.6 would remember a refused file as an absent one.
        if (is_refused) {
            throw RefusedReply(error.what(), "403");
        }
        throw;
    }
}

bool FileTree::has(const std::string& path) const {
    const bool is_there = exists(whole(path));
    if (!is_there) {
        forget(path);  // It may have been refused, which a read must find out.
    }
    return is_there;
}

std::string FileTree::whole(const std::string& path) const {
    return CPLIsFilenameRelative(path.c_str()) != 0 && !working_folder_.empty()
               ? join_path(working_folder_, path)
               : path;
}

}  // namespace cesium_terrain
