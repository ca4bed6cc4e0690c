#pragma once

#include <map>

#include "core/base/cache.hpp"
#include "core/formats/manifest.hpp"
#include "core/stores/store_options.hpp"
#include "core/stores/tile_store.hpp"
#include "gdal_driver/inputs/tilesets/resource.hpp"

namespace cesium_terrain {

/// A service's own name for each level that it has.
using ArcgisLevels = std::map<int, std::string>;

/// The tiles of an ArcGIS elevation service (an ImageServer with LERC tiles).
class ArcgisStore final : public TileStore {
public:
    /// Reads the service's description.
    ArcgisStore(Resource service, ArcgisGrid grid);

    /// Lists every tile that touches the service's extent; the tilemap tells which exist.
    const Manifest& manifest() const { return manifest_; }

    std::optional<Bytes> read(const TileKey& key, std::size_t limit_bytes) const override;
    std::string name(const TileKey& key) const override { return resource_of(key).name(); }

private:
    /// The tiles that one reply of the tilemap names.
    struct Tilemap {
        TileRegion tiles;
        std::size_t memory_bytes() const { return tiles.ranges().size() * sizeof(TileRange); }
    };

    Resource resource_of(const TileKey& key) const;
    std::shared_ptr<const Tilemap> read_tilemap(const TileKey& first) const;

    Resource service_;
    Manifest manifest_;
    ArcgisLevels levels_;
    bool has_tilemap_ = false;
    mutable Cache<TileKey, Tilemap, TileKeyHash> tilemaps_{std::size_t{8} << 20};
};

}  // namespace cesium_terrain
