#include "core/stores/layer_json.hpp"

#include "core/stores/coverage.hpp"
#include "core/stores/folder_tiles.hpp"
#include "core/stores/layout.hpp"
#include "core/stores/zip_archive.hpp"

namespace cesium_terrain {
namespace {

constexpr std::size_t most_layers = 16;

std::unique_ptr<TileStore> make_store(const Resource& folder, const Manifest& manifest,
                                      WebTiles::Dialect dialect) {
    if (folder.http || std::ranges::all_of(manifest.url_templates, is_url)) {
        return std::make_unique<WebTiles>(folder, manifest, dialect);
    }
    auto store = std::make_unique<FolderTiles>(folder, manifest);
    store->guard_reads(manifest);
    return store;
}

/// Nothing if it is absent. If the server refuses it, a tile must show that access is not lost.
std::optional<std::string> read_manifest(const Resource& folder, const Resource& manifest_file,
                                         WebTiles::Dialect dialect) {
    try {
        return manifest_file.read_json_text();
    } catch (const RefusedReply& refused) {
        make_store(folder, Manifest(), dialect);  // This tells the probe which tiles to try.
        folder.access->confirm_absent(refused);
        return std::nullopt;
    }
}

/// The layout of a tileset without a layer.json.
Manifest assumed_layout(const Resource& folder, WebTiles::Dialect dialect) {
    if (folder.http) {
        return {};
    }
    if (is_unfinished(folder.address, *folder.files)) {
        throw unfinished_write(folder.address);
    }
    if (auto layout = find_layout(folder)) {
        return std::move(*layout);
    }
    if (auto layout = find_picture_layout(folder)) {
        // gdal2tiles leaves this file where its rows count from the south.
        if (const auto xml = folder.at("tilemapresource.xml").read_json_text()) {
            if (xml->find("profile=\"mercator\"") == std::string::npos) {
                throw Error(folder.name(),
                            ": its tilemapresource.xml has another profile than mercator, which "
                            "RGB terrain must have");
            }
            layout->row_order = RowOrder::from_south;
        }
        return std::move(*layout);
    }
    if (make_store(folder, Manifest(), dialect)->can_list()) {
        throw Error(folder.name(), no_tiles_message);
    }
    return {};
}

/// Gives a layer that has its name and its manifest the rest.
void open_tiles(const Resource& folder, const StoreOptions& options, WebTiles::Dialect dialect,
                TileLayer& layer) {
    if (!layer.has_manifest && !layer.manifest.format.codec->is_rgb) {
        layer.manifest.format.heightmap = options.heightmap;
        learn_from(*make_store(folder, layer.manifest, dialect), layer.manifest);
        if (options.row_order || options.projection) {
            layer.manifest.available.clear();
        }
    }
    options.apply_to(layer.manifest);
    layer.store = about(layer.name, [&] { return make_store(folder, layer.manifest, dialect); });
    layer.kind = !layer.store->can_list()             ? &web_store
                 : layer.name.starts_with(zip_prefix) ? &zip_store
                                                      : &folder_store;
    if (!layer.manifest.coverage.empty()) {
        const Manifest layout =
            layout_of(stored_templates[int(StoredKind::coverage)], layer.manifest.tiling);
        layer.coverage_files = make_store(folder, layout, WebTiles::Dialect::plain);
    }
}

TileLayer open_layer(const Resource& folder, const Resource& manifest_file,
                     const StoreOptions& options, WebTiles::Dialect dialect) {
    TileLayer layer;
    if (const auto text = read_manifest(folder, manifest_file, dialect)) {
        layer.name = manifest_file.name();
        if (folder.http && !is_terrain_manifest(*text) && !is_picture_manifest(*text)) {
            throw NotTerrain(layer.name, ": does not describe Cesium terrain");
        }
        layer.manifest = about(layer.name, [&] { return parse_manifest(*text); });
    } else {
        layer.name = folder.name();
        layer.has_manifest = false;
        layer.manifest = assumed_layout(folder, dialect);
    }
    open_tiles(folder, options, dialect, layer);
    return layer;
}

}  // namespace

TileLayer layer_in(const Resource& folder, Manifest layout, const StoreOptions& options) {
    TileLayer layer{.name = folder.name(), .manifest = std::move(layout), .has_manifest = false};
    open_tiles(folder, options, WebTiles::Dialect::plain, layer);
    return layer;
}

std::vector<TileLayer> open_layer_json(const Resource& place, bool is_manifest,
                                       const StoreOptions& options, WebTiles::Dialect dialect) {
    Resource folder = is_manifest ? place.folder() : place;
    std::vector<TileLayer> layers = {
        open_layer(folder, is_manifest ? place : manifest_in(folder), options, dialect)};
    // Cesium follows parentUrl only from a layer that says which tiles it has.
    for (const Manifest* last = &layers.back().manifest;
         !last->parent_url.empty() && (!last->available.empty() || last->metadata_interval > 0);
         last = &layers.back().manifest) {
        const std::string name = layers.back().name;
        folder = about(name, [&] { return folder.folder_at(last->parent_url); });
        TileLayer parent = about(name + ": parentUrl", [&] {
            return open_layer(folder, manifest_in(folder), options, dialect);
        });
        const auto is_same = [&](const TileLayer& layer) { return layer.name == parent.name; };
        if (layers.size() == most_layers || std::ranges::any_of(layers, is_same)) {
            throw Error(layers.front().name, ": parentUrl leads in a circle, or through more than ",
                        most_layers, " tilesets");
        }
        if (parent.manifest.tiling != last->tiling ||
            parent.manifest.format.codec != last->format.codec) {
            throw Error(
                name,
                ": its parentUrl has another format or projection, which Cesium cannot stack");
        }
        layers.push_back(std::move(parent));
    }
    return layers;
}

}  // namespace cesium_terrain
