// The files in a zip file, as a tree that can be listed and read from any thread.
#pragma once

#include "core/stores/store_host.hpp"

namespace cesium_terrain {

/// A file in an archive is /vsizip/a.zip/name, or /vsizip/{a}/name, as users of GDAL write it.
inline constexpr std::string_view zip_prefix = "/vsizip/";

/// The files of the archive that `path` leads into, if its directory can be read. Otherwise they
/// are the host's.
std::shared_ptr<const FileTree> files_for(const std::string& path, const StoreHost& host);

}  // namespace cesium_terrain
