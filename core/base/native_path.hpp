// Converts between our names of files, which are UTF-8 as GDAL's are, and the standard library's.
// On Windows, a path that is made straight from a std::string is read in the local code page.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace cesium_terrain {

inline std::filesystem::path native_path(std::string_view name) {
    return std::u8string(name.begin(), name.end());
}

/// The name has slashes on Windows too.
inline std::string path_text(const std::filesystem::path& path) {
    const std::u8string name = path.generic_u8string();
    return {name.begin(), name.end()};
}

}  // namespace cesium_terrain
