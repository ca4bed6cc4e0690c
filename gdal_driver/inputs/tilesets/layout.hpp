#pragma once

#include <array>

#include "core/formats/manifest.hpp"
#include "core/formats/path_template.hpp"
#include "core/stores/tile_store.hpp"
#include "gdal_driver/inputs/tilesets/resource.hpp"

namespace cesium_terrain {

// What can be found out about tiles where no manifest says it.

inline constexpr const char* manifest_name = "layer.json";

/// A write's work folder is in the tileset's folder, or its name follows that of the MBTiles file.
inline constexpr const char* work_folder_name = ".unfinished";

// These are in the work folder while a write replaces a tileset in a folder. The first holds the
// new tiles. Once the second is there, they are complete and the swap has begun. Once the third is
// there, the old tiles are gone.
inline constexpr const char* stage_name = "tiles";
inline constexpr const char* new_manifest_name = "new.json";
inline constexpr const char* cleared_mark_name = "cleared";

/// The layouts that are tried when no layer.json gives one. Each may have ".gz" after it.
inline constexpr std::array usual_templates = {"{z}/{x}/{y}.terrain", "{z}_{x}_{y}.terrain"};

/// The layout of a folder without a layer.json, if it has tiles.
std::optional<Manifest> find_layout(const Resource& folder);

/// The folder's layer.json or, if gzip has been run on a whole local folder, its layer.json.gz.
Resource manifest_in(const Resource& folder);

/// Whether the path is that of an absent MBTiles file or layer.json whose write has not ended.
bool is_unfinished(const std::string& path, const FileTree& files = {});

/// Throws an Error that says how to finish it, if it is.
void refuse_if_unfinished(const std::string& path, const FileTree& files = {});

/// Whether the local file is there, and describes terrain.
bool is_manifest(const Resource& file);

/// Whether the local folder has tiles, a layer.json that describes terrain, or an unfinished write.
bool holds_tileset(const Resource& folder);

/// The tileset at the top of a zip file or, since people zip whole folders, a few folders down.
/// Throws if there are several.
std::optional<Resource> find_zipped_tileset(Resource top);

/// Takes the encoding, and for a mesh the tiling, from a tile.
void learn_from(const Bytes& file, const TileNumbers& numbers, Manifest& manifest);

/// As above, from the deepest of a store's tiles: on coarse levels several tilings fit.
/// Throws if it has tiles, but none of those that are tried is terrain.
void learn_from(const TileStore& store, Manifest& manifest);

}  // namespace cesium_terrain
