// What a server gives to one kind of viewer: a manifest, and each tile when it is asked for.
#pragma once

#include "core/base/context.hpp"
#include "core/formats/manifest.hpp"
#include "core/terrain/surface.hpp"
#include "core/tiler/mosaic_source.hpp"

namespace cesium_terrain {

/// Safe to use from several threads.
class ServedTiles {
public:
    virtual ~ServedTiles() = default;

    /// The file, which may be gzipped, or nothing if there is no such tile.
    virtual std::optional<Bytes> read(const TileKey& key) const = 0;

    /// It has no templates, since only the server knows its own address.
    Manifest manifest;
};

/// A tileset's own files. Those that a viewer needs and the tileset lacks are made up: Cesium's
/// roots, and RGB tiles from coarser ones.
std::unique_ptr<ServedTiles> serve_stored(std::shared_ptr<const Surface> surface,
                                          Manifest manifest);

/// Gives the sources, held back to a level or else as deep as they go. They outlive the tiles.
using SourcesTo = std::function<std::vector<const MosaicSource*>(std::optional<int> level)>;

/// Makes each tile from the sources at its own level of detail. Voids are not bridged, since that
/// would take a read of all that surrounds them.
std::unique_ptr<ServedTiles> serve_mosaic(SourcesTo sources_to, TileSettings settings,
                                          const Context& context);

}  // namespace cesium_terrain
