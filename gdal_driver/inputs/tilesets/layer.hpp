#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/formats/manifest.hpp"
#include "core/stores/tile_store.hpp"
#include "gdal_driver/inputs/tilesets/tile_options.hpp"

namespace cesium_terrain {

/// One manifest and its tiles. A tileset has several where `parentUrl` stacks them.
struct TileLayer {
    std::string name;  ///< Of the manifest, or else the folder; fit for messages.
    Manifest manifest;
    std::shared_ptr<TileStore> store;
    bool has_manifest = true;
    std::shared_ptr<const TileSource> coverage_files;  ///< Null unless the manifest lists some.
};

/// Thrown for a layer.json or zip file that is some other program's.
struct NotTerrain : Error {
    using Error::Error;
};

/// The layers of a folder, layer.json, zip or MBTiles file, URL or ion asset, from the top one
/// down.
std::vector<TileLayer> open_layers(const std::string& path, const StoreOptions& options);

/// Whether the file or folder is terrain, if perhaps damaged. Strict, and cheap for other files.
bool is_tileset(const std::string& path, bool path_is_folder);

}  // namespace cesium_terrain
