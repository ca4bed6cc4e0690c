#include "core/stores/layer_stack.hpp"

#include "core/stores/indexed_source.hpp"

namespace cesium_terrain {

DiscoveredTiles LayerStack::add(const TileLayer& layer, const Workers& workers,
                                const Context& context) {
    constexpr std::size_t most_tiles_to_fetch = 512;
    constexpr std::size_t most_tiles_to_read = 4096;
    const Manifest& manifest = layer.manifest;
    const TileStore& store = *layer.store;
    const auto has_root = [&] {
        return store.may_have_any_of(
            TileRegion(std::array{TileRange{0, 0, manifest.tiling.columns(0), 1}}), 0);
    };
    std::shared_ptr<const TileSource> source = layer.store;
    DiscoveredTiles found;
    if (manifest.available.empty() &&
        (!store.can_list() || (manifest.metadata_interval > 0 && has_root()))) {
        const std::size_t most = store.can_list() ? most_tiles_to_read : most_tiles_to_fetch;
        const auto indexed = std::make_shared<IndexedSource>(layer.store, manifest, context);
        found = indexed->discover(most, workers);
        source = indexed;
    } else {
        found.levels =
            manifest.available.empty() ? regions_of(store.all_tiles()) : manifest.available;
        for (int level = 0; level < std::ssize(found.levels); ++level) {
            if (!found.levels[level].empty() && store.may_have_any_of(found.levels[level], level)) {
                found.known_level = level;
            } else {
                found.levels[level] = {};
            }
        }
    }
    auto coverage = layer.coverage_files ? std::make_unique<CoverageFiles>(
                                               layer.coverage_files, manifest.coverage, context)
                                         : nullptr;
    layers_.push_back({std::move(source), found.levels, std::move(coverage)});
    return found;
}

std::optional<Bytes> LayerStack::read(const TileKey& key, std::size_t limit_bytes) const {
    for (const Entry& layer : layers_) {
        if (auto file =
                may_have(layer, key) ? layer.source->read(key, limit_bytes) : std::nullopt) {
            return file;
        }
    }
    return std::nullopt;
}

const LayerStack::Entry& LayerStack::layer_of(const TileKey& key) const {
    return *std::find_if(layers_.begin(), layers_.end() - 1,
                         [&](const Entry& l) { return may_have(l, key); });
}

/// The last layer is asked for whatever is left, which includes roots that nobody lists.
bool LayerStack::may_have(const Entry& layer, const TileKey& key) const {
    return (&layer == &layers_.back() && key.level == 0) ||
           (key.level < std::ssize(layer.levels) && layer.levels[key.level].contains(key.x, key.y));
}

}  // namespace cesium_terrain
