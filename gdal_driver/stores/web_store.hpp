#pragma once

#include "core/terrain/manifest.hpp"
#include "gdal_driver/stores/site.hpp"
#include "gdal_driver/stores/tile_store.hpp"

namespace cesium_terrain {

/// Tiles on a server, asked for as Cesium asks.
class WebStore final : public TileStore {
public:
    /// Cesium ion wants the extensions in the query, and other servers in the Accept header.
    enum class Dialect { plain, ion };

    WebStore(Site folder, const Manifest& manifest, Dialect dialect);

    std::optional<Bytes> read(const TileKey& key, std::size_t limit_bytes) const override;
    std::string name(const TileKey& key) const override { return site_of(key).name(); }

private:
    Site site_of(const TileKey& key) const;

    Site folder_;
    RowOrder row_order_;
    std::vector<std::string> templates_;
    std::string accept_;
};

}  // namespace cesium_terrain
