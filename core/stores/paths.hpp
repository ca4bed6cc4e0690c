// The spelling of paths, with slashes, on ordinary and virtual file systems.
#pragma once

#include <filesystem>
#include <string>

#include "core/base/native_path.hpp"

namespace cesium_terrain {

/// Whether only the host can open the path, and the operating system cannot.
inline bool is_virtual(const std::string& path) {
    return path.starts_with("/vsi");
}

inline std::string join_path(const std::string& folder, const std::string& name) {
    return folder.ends_with('/') ? folder + name : folder + '/' + name;
}

inline std::string file_name_of(const std::string& path) {
    return path.substr(path.find_last_of("/\\") + 1);
}

/// It is "." for a bare name, and ends in a slash only at the root.
inline std::string folder_of(const std::string& path) {
    const std::size_t slash = path.find_last_of("/\\");
    return slash == std::string::npos ? "." : path.substr(0, slash == 0 ? 1 : slash);
}

/// The path from the root, without "." and "..". Virtual paths stay as they are.
inline std::string absolute_path(const std::string& path) {
    if (is_virtual(path)) {
        return path;
    }
    std::filesystem::path whole;
    for (const std::filesystem::path& part : std::filesystem::absolute(native_path(path))) {
        // After a link, ".." is the parent of the link's target.
        whole = part == ".." ? std::filesystem::weakly_canonical(whole / part) : whole / part;
    }
    return path_text(whole.lexically_normal());
}

}  // namespace cesium_terrain
