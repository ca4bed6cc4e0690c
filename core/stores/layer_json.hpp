// Opens tiles that are loose files, by the layer.json beside them and any that it stacks on.
#pragma once

#include "core/stores/store.hpp"
#include "core/stores/web_tiles.hpp"

namespace cesium_terrain {

inline constexpr const char* no_tiles_message =
    ": has neither a layer.json nor tiles named z/x/y.terrain";

/// The layers from the top one down. `place` is the manifest if `is_manifest`, or else its folder.
std::vector<TileLayer> open_layer_json(const Resource& place, bool is_manifest,
                                       const StoreOptions& options,
                                       WebTiles::Dialect dialect = WebTiles::Dialect::plain);

/// The tiles that lie in a folder as `layout` says, whatever manifest it has.
TileLayer layer_in(const Resource& folder, Manifest layout, const StoreOptions& options);

}  // namespace cesium_terrain
