// Tiles that no manifest lists, so that they are found through the tiles above them.
#pragma once

#include "core/base/cache.hpp"
#include "core/base/context.hpp"
#include "core/formats/manifest.hpp"
#include "core/stores/discover_tiles.hpp"
#include "core/stores/tile_source.hpp"

namespace cesium_terrain {

/// A source whose tiles tell which tiles lie below them: in their metadata extension on every
/// n-th level, or else on every level, by a heightmap's child mask or by simply being there.
class IndexedSource final : public TileSource {
public:
    IndexedSource(std::shared_ptr<const TileSource> store, const Manifest& manifest,
                  const Context& context);

    std::optional<Bytes> read(const TileKey& key, std::size_t limit_bytes) const override;
    std::string name(const TileKey& key) const override { return store_->name(key); }

    /// Searches from the roots down, reading about `most_tiles` at most; see discover_tiles().
    DiscoveredTiles discover(std::size_t most_tiles, const Workers& workers = Workers(1)) const;

private:
    struct Index {
        Bytes file;
        std::vector<TileRegion> below;  ///< From the next level down.

        std::size_t memory_bytes() const;
    };

    bool is_listed(const TileKey& key) const;
    std::shared_ptr<const Index> index(const TileKey& key) const;
    std::vector<TileRegion> read_listing(const TileKey& key, const Bytes& file) const;

    std::shared_ptr<const TileSource> store_;
    Tiling tiling_;
    TileFormat format_;
    DiscoveryHints hints_;
    int interval_;
    mutable Cache<TileKey, Index, TileKeyHash> indices_;
};

}  // namespace cesium_terrain
