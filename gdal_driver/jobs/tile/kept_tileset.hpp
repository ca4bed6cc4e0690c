// A tileset whose files go into another as they are: a copy's source, or a mosaic's base.
#pragma once

#include "core/stores/destination.hpp"
#include "core/tiler/source_tiles.hpp"
#include "gdal_driver/inputs/tilesets/tileset.hpp"

namespace cesium_terrain {

class KeptTileset {
public:
    /// Where a store can be listed, its tiles are believed before its manifest.
    KeptTileset(const std::string& path, const StoreOptions& access, const Context& context);

    const Manifest& manifest() const { return tileset_.manifest; }
    const Tileset& tileset() const { return tileset_; }
    bool is_stacked() const { return is_stacked_; }

    /// Its own format, tiling and normals, and its depth down to `deepest_level`. Tiles stay
    /// gzipped or raw unless `gzip` says otherwise, or the two stores' servers expect otherwise.
    TileSettings settings(const Destination& destination, std::optional<bool> gzip,
                          std::optional<int> deepest_level) const;

    /// As a source for a write with those settings. It refers to this.
    SourceTileset source(const Destination& destination, std::optional<bool> gzip,
                         std::optional<int> deepest_level,
                         const std::optional<LonLatBox>& extent = {}) const;

    /// What a new layer.json takes over from the old.
    Manifest passed_on() const;

private:
    int level(std::optional<int> deepest_level) const;

    Tileset tileset_;
    bool is_stacked_ = false;
    bool is_gzipped_ = false;
};

}  // namespace cesium_terrain
