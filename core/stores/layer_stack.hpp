// Several layers as one source of tiles, and which tiles each of them has.
#pragma once

#include "core/stores/coverage.hpp"
#include "core/stores/discover_tiles.hpp"
#include "core/stores/store.hpp"

namespace cesium_terrain {

/// Gives each tile from the first layer that has it.
class LayerStack final : public TileSource {
public:
    /// Puts a layer under the others, and returns its tiles. `workers` may have to read some.
    DiscoveredTiles add(const TileLayer& layer, const Workers& workers, const Context& context);

    std::optional<Bytes> read(const TileKey& key, std::size_t limit_bytes) const override;
    std::string name(const TileKey& key) const override { return layer_of(key).source->name(key); }

    std::optional<Coverage> coverage(const TileKey& key) const override {
        const auto& files = layer_of(key).coverage;
        return files ? files->of(key) : std::nullopt;
    }

private:
    struct Entry {
        std::shared_ptr<const TileSource> source;
        std::vector<TileRegion> levels;
        std::unique_ptr<CoverageFiles> coverage;
    };

    const Entry& layer_of(const TileKey& key) const;
    bool may_have(const Entry& layer, const TileKey& key) const;

    std::vector<Entry> layers_;
};

}  // namespace cesium_terrain
