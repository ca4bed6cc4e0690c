// SHIM: the whole file.
#pragma once

#include "core/stores/layout.hpp"
#include "core/stores/store_table.hpp"
#include "gdal_driver/host/stores/gdal_store_host.hpp"
#include "gdal_driver/inputs/tilesets/tileset.hpp"

namespace cesium_terrain {

inline bool is_single_tile(const std::string& path) {
    return store_at(path, gdal_store_host()) == &single_tile_store;
}
inline bool is_mbtiles(const std::string& path) {
    return &store_named(path, gdal_store_host()) == &mbtiles_store;
}
inline bool is_zip(const std::string& path) {
    return &store_named(path, gdal_store_host()) == &zip_store &&
           (path.starts_with("/vsizip/") || !gdal_store_host().files->is_folder(path));
}
inline bool is_unfinished(const std::string& path) {
    return identify_tileset({gdal_store_host(), path}) == IsTerrain::maybe;
}
inline bool is_tileset(const std::string& path, bool is_folder) {
    return identify_tileset({gdal_store_host(), path,
                             is_folder      ? PathType::folder
                             : is_url(path) ? PathType::remote
                                            : PathType::file}) == IsTerrain::yes;
}

}  // namespace cesium_terrain
