// Asks a server for tiles by the templates of its layer.json.
#pragma once

#include <atomic>
#include <mutex>

#include "core/stores/resource.hpp"
#include "core/stores/tile_store.hpp"

namespace cesium_terrain {

/// Tiles on a server, asked for as Cesium asks. Stores that are made from one `folder` share its
/// AccessProbe, so one whose files are all absent can rely on the tiles of the first.
class WebTiles final : public TileStore {
public:
    /// Cesium ion wants the extensions in the query, and other servers in the Accept header.
    enum class Dialect { plain, ion };

    WebTiles(Resource folder, const Manifest& manifest, Dialect dialect);

    std::optional<Bytes> read(const TileKey& key, std::size_t limit_bytes) const override;
    std::string name(const TileKey& key) const override { return resource_of(key, naming_).name(); }

private:
    /// Whether the files have ".gz" after the template's ".terrain".
    enum class Naming { unknown, as_given, gzipped };

    Naming settle_naming(std::size_t limit_bytes) const;
    Resource resource_of(const TileKey& key, Naming naming) const;

    Resource folder_;
    RowOrder row_order_;
    std::vector<std::string> templates_;
    std::string accept_;
    std::vector<TileKey> likely_;
    mutable std::mutex naming_mutex_;  ///< Held while the naming is being settled.
    mutable std::atomic<Naming> naming_ = Naming::unknown;
};

}  // namespace cesium_terrain
