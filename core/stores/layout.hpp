// How a tileset's files are named, and what can be found out about them without a manifest.
#pragma once

#include <array>

#include "core/stores/resource.hpp"
#include "core/stores/tile_store.hpp"

namespace cesium_terrain {

inline constexpr const char* manifest_name = "layer.json";

inline bool is_manifest_name(const std::string& path) {
    return lower_case(file_name_of(path)) == manifest_name;
}

/// The folder of a path whose file is called layer.json; otherwise the path.
inline std::string without_manifest_name(const std::string& path) {
    return is_manifest_name(path) ? folder_of(path) : path;
}

// These are in the work folder while a write replaces a tileset in a folder. The first holds the
// new tiles. Once the second is there, they are complete and the swap has begun. Once the third is
// there, the old tiles are gone.
inline constexpr const char* stage_name = "tiles";
inline constexpr const char* new_manifest_name = "new.json";
inline constexpr const char* cleared_mark_name = "cleared";

/// The layouts that are tried when no layer.json gives one. Each may have ".gz" after it.
inline constexpr std::array usual_templates = {"{z}/{x}/{y}.terrain", "{z}_{x}_{y}.terrain"};

inline Manifest layout_of(const std::string& url_template, const Tiling& tiling = {}) {
    return {.tiling = tiling, .url_templates = {url_template}};
}

inline constexpr std::array picture_templates = {"{z}/{x}/{y}.png", "{z}/{x}/{y}.webp"};

/// The names that a TileJSON goes by, besides layer.json.
inline constexpr std::array tilejson_names = {"tiles.json", "tile.json", "tilejson.json",
                                              "metadata.json"};

inline bool is_tile_template(const std::string& path) {
    return std::ranges::all_of(std::array{"{z}", "{x}", "{y}"}, [&](const char* placeholder) {
        return path.find(placeholder) != std::string::npos;
    });
}

/// The layout of a folder of pictures, which may as well be a map.
std::optional<Manifest> find_picture_layout(const Resource& folder);

/// The layout of a folder without a layer.json, if it has tiles.
std::optional<Manifest> find_layout(const Resource& folder);

/// The folder's layer.json or, if gzip has been run on a whole local folder, its layer.json.gz.
/// Failing those, it is a local TileJSON that declares terrain.
Resource manifest_in(const Resource& folder);

/// Whether the folder lacks its layer.json because a write has not ended.
bool is_unfinished(const std::string& folder, const FileTree& files);

/// Whether the local file is there, and describes terrain.
bool is_manifest(const Resource& file);

/// Whether the local folder has tiles, a layer.json that describes terrain, or an unfinished write.
bool holds_tileset(const Resource& folder);

/// Takes the encoding, and for a mesh the tiling, from a tile.
void learn_from(const Bytes& file, const TileNumbers& numbers, Manifest& manifest);

/// As above, from the deepest of a store's tiles: on coarse levels several tilings fit.
/// Throws if it has tiles, but none of those that are tried is terrain.
void learn_from(const TileStore& store, Manifest& manifest);

}  // namespace cesium_terrain
