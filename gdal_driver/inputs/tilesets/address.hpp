#pragma once

#include "gdal_driver/inputs/tilesets/resource.hpp"
#include "gdal_driver/inputs/tilesets/tile_options.hpp"

namespace cesium_terrain {

/// In any letter case, and before a URL's query. `extension` is in lower case.
bool has_extension(const std::string& path, std::string_view extension);

/// Whether the path names a whole zip file, with or without /vsizip/ before it.
bool is_zip(const std::string& path);

/// Whether the name is that of a single tile: it ends in .terrain or .terrain.gz.
bool has_tile_extension(const std::string& path);

enum class FileKind { tile, manifest, mbtiles, zip };

/// What a file that is not on a server holds. Its extension tells or, if that is none of ours, its
/// content.
FileKind kind_of_file(const std::string& path);

bool is_arcgis(const std::string& url);

/// From the open option, or else from GDAL's settings for this address.
std::optional<std::string> token_for(const std::string& address, const StoreOptions& options);

/// The file, folder or URL that a user named, with their credentials. Throws if a local one is
/// absent.
Resource resource_of(std::string path, const StoreOptions& options);

}  // namespace cesium_terrain
