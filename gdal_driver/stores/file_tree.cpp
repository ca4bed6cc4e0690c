#include "gdal_driver/stores/file_tree.hpp"

#include "gdal_driver/compat.hpp"

namespace cesium_terrain {

FileTree::FileTree() : working_folder_(take_text(CPLGetCurrentDir())) {}

std::string FileTree::whole(const std::string& path) const {
    return CPLIsFilenameRelative(path.c_str()) != 0 && !working_folder_.empty()
               ? join_path(working_folder_, path)
               : path;
}

}  // namespace cesium_terrain
