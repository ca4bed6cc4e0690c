#include "gdal_driver/inputs/tilesets/tileset.hpp"

#include <gdal.h>

#include <algorithm>

#include "core/stores/coverage.hpp"
#include "core/stores/indexed_source.hpp"
#include "core/stores/request_window.hpp"
#include "gdal_driver/host/url.hpp"
#include "gdal_driver/inputs/tilesets/folder_store.hpp"
#include "gdal_driver/inputs/tilesets/single_tile.hpp"

namespace cesium_terrain {
namespace {

/// Gives each tile from the first layer that has it.
class LayerStack final : public TileSource {
public:
    void add(std::shared_ptr<const TileSource> source, std::vector<TileRegion> levels,
             std::unique_ptr<CoverageFiles> coverage) {
        layers_.push_back({std::move(source), std::move(levels), std::move(coverage)});
    }

    std::optional<Bytes> read(const TileKey& key, std::size_t limit_bytes) const override {
        for (const Entry& layer : layers_) {
            if (auto file =
                    may_have(layer, key) ? layer.source->read(key, limit_bytes) : std::nullopt) {
                return file;
            }
        }
        return std::nullopt;
    }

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

    const Entry& layer_of(const TileKey& key) const {
        return *std::find_if(layers_.begin(), layers_.end() - 1,
                             [&](const Entry& l) { return may_have(l, key); });
    }

    /// The last layer is asked for whatever is left, which includes roots that nobody lists.
    bool may_have(const Entry& layer, const TileKey& key) const {
        return (&layer == &layers_.back() && key.level == 0) ||
               (key.level < std::ssize(layer.levels) &&
                layer.levels[key.level].contains(key.x, key.y));
    }

    std::vector<Entry> layers_;
};

std::unique_ptr<CoverageFiles> coverage_of(const TileLayer& layer, Context context) {
    if (!layer.coverage_files) {
        return nullptr;
    }
    // People upload only what Cesium needs, and that still is terrain.
    context.progress = {};
    const auto warn = [context](const std::string& file) {
        context.warn(file,
                     " is missing, so the fill around the tileset's data reads as ground; copy its "
                     "coverage folder too, or open it with SHOW_FILL=YES");
    };
    return std::make_unique<CoverageFiles>(layer.coverage_files, layer.manifest.coverage, warn);
}

void inherit(const Manifest& parent, Manifest& top) {
    if (!parent.attribution.empty()) {
        top.attribution += ' ' + parent.attribution;
    }
    top.extensions.insert(top.extensions.end(), parent.extensions.begin(), parent.extensions.end());
}

struct SurveyedLayer {
    std::shared_ptr<const TileSource> source;
    DiscoveredTiles survey;
};

SurveyedLayer survey_layer(TileLayer& layer, const Workers& workers) {
    constexpr std::size_t most_tiles_to_fetch = 512;
    constexpr std::size_t most_tiles_to_read = 4096;
    const Manifest& manifest = layer.manifest;
    const TileStore& store = *layer.store;
    const auto has_root = [&] {
        return store.may_have_any_of(
            TileRegion(std::array{TileRange{0, 0, manifest.tiling.columns(0), 1}}), 0);
    };
    if (manifest.available.empty() &&
        (!store.can_list() || (manifest.metadata_interval > 0 && has_root()))) {
        const std::size_t most = store.can_list() ? most_tiles_to_read : most_tiles_to_fetch;
        auto source = std::make_unique<IndexedSource>(std::move(layer.store), manifest);
        DiscoveredTiles survey = source->survey(most, workers);
        return {std::move(source), std::move(survey)};
    }
    DiscoveredTiles survey{manifest.available.empty() ? regions_of(store.all_tiles())
                                                      : manifest.available};
    for (int level = 0; level < std::ssize(survey.levels); ++level) {
        if (!survey.levels[level].empty() && store.may_have_any_of(survey.levels[level], level)) {
            survey.known_level = level;
        } else {
            survey.levels[level] = {};
        }
    }
    return {std::move(layer.store), std::move(survey)};
}

/// A server's layer.json may list levels that it lacks, too. What is fetched stays in the cache.
int deepest_served(const Surface& surface, int level) {
    for (; level >= 0; --level) {
        for (const TileKey& key : probes_of(surface.availability().levels()[level], level)) {
            try {
                if (surface.tile(key)) {
                    return level;
                }
            } catch (const Error&) {
                return level;  // It is an error for whoever needs that tile.
            }
        }
    }
    throw Error("the server has none of the tiles that it lists");
}

}  // namespace

std::vector<std::string> TilesetFiles::list() const {
    std::vector<std::string> names = manifests;
    for (const auto& store : stores) {
        const std::vector<std::string> tiles = store->files(listed_tiles);
        names.insert(names.end(), tiles.begin(), tiles.end());
    }
    return names;
}

Tileset open_tileset(const std::string& path, const TileOptions& options, const Context& context) {
    Tileset tileset;
    std::vector<TileLayer> layers;
    if (is_single_tile(path)) {
        layers.push_back(open_single_tile(path, options));
        tileset.is_placed = !layers.front().manifest.available.empty();
    } else {
        layers = open_layers(path, options);
    }
    tileset.manifest = layers.front().manifest;
    const std::size_t shared_bytes =
        std::max<std::size_t>(context.memory_share(1.0 / 8), GDALGetCacheMax64() / 4);
    Surface::Options surface_options;
    surface_options.format = tileset.manifest.format;
    surface_options.mercator_rows = options.mercator_rows;
    surface_options.shows_fill = options.shows_fill;
    surface_options.cache_bytes = options.cache_mb ? *options.cache_mb << 20 : shared_bytes;
    surface_options.cache_bound = options.cache_mb ? CacheBound::own : CacheBound::shared;
    surface_options.threads = context.workers().threads();
    const bool trusts_a_list = !layers.front().store->can_list() &&
                               !tileset.manifest.available.empty() &&
                               tileset.manifest.format.encoding != Encoding::lerc;

    auto stack = std::make_unique<LayerStack>();
    std::vector<TileRegion> levels;
    for (TileLayer& layer : layers) {
        if (!layer.store->can_list()) {
            // On GDAL's file systems, each thread has connections of its own, and nothing paces
            // them.
            const bool is_paced = dynamic_cast<const FolderStore*>(layer.store.get()) == nullptr;
            surface_options.threads =
                is_paced ? options.connections
                         : std::min(options.connections, int(RequestWindow::least));
            surface_options.waits_on_network = true;
        }
        if (!is_url(layer.name)) {
            tileset.files.manifests.push_back(layer.name);
            tileset.files.stores.push_back(layer.store);
        }
        if (&layer != layers.data()) {
            inherit(layer.manifest, tileset.manifest);
        }
        auto [source, survey] =
            survey_layer(layer, Workers(surface_options.threads, surface_options.waits_on_network
                                                                     ? Workers::Load::waiting
                                                                     : Workers::Load::computing));
        tileset.known_level = std::max(tileset.known_level, survey.known_level);
        unite(levels, survey.levels);
        stack->add(std::move(source), std::move(survey.levels), coverage_of(layer, context));
    }

    for (const TileRegion& level : levels) {
        tileset.files.listed_tiles += level.tile_count();
    }
    about(layers.front().name, [&] {
        tileset.surface =
            std::make_shared<Surface>(tileset.manifest.tiling, Availability(std::move(levels)),
                                      std::move(stack), surface_options);
        if (trusts_a_list) {
            tileset.known_level = deepest_served(*tileset.surface, tileset.known_level);
        }
    });
    return tileset;
}

}  // namespace cesium_terrain
