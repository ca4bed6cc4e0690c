#include "gdal_driver/inputs/tilesets/layer.hpp"

#include <cpl_conv.h>

#include <algorithm>

#include "core/stores/coverage.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/host/url.hpp"
#include "gdal_driver/inputs/tilesets/address.hpp"
#include "gdal_driver/inputs/tilesets/arcgis_store.hpp"
#include "gdal_driver/inputs/tilesets/folder_store.hpp"
#include "gdal_driver/inputs/tilesets/ion.hpp"
#include "gdal_driver/inputs/tilesets/layout.hpp"
#include "gdal_driver/inputs/tilesets/mbtiles_coverage.hpp"
#include "gdal_driver/inputs/tilesets/mbtiles_store.hpp"
#include "gdal_driver/inputs/tilesets/web_store.hpp"

namespace cesium_terrain {
namespace {

constexpr std::size_t most_layers = 16;
constexpr const char* no_tiles = ": has neither a layer.json nor tiles named z/x/y.terrain";

std::unique_ptr<TileStore> make_store(const Resource& folder, const Manifest& manifest,
                                      WebStore::Dialect dialect) {
    if (folder.http ||
        std::all_of(manifest.url_templates.begin(), manifest.url_templates.end(), is_url)) {
        return std::make_unique<WebStore>(folder, manifest, dialect);
    }
    auto store = std::make_unique<FolderStore>(folder.address, manifest, folder.files);
    store->watch_levels();
    store->allow_gzipped_names();
    store->consult(folder.witness, manifest);
    return store;
}

/// Nothing if it is absent. Where that looks like a refusal, only a tile can show that it is none.
std::optional<std::string> read_manifest(const Resource& folder, const Resource& manifest_site,
                                         WebStore::Dialect dialect) {
    try {
        return manifest_site.read_json_text();
    } catch (const RefusedReply& refusal) {
        make_store(folder, Manifest(), dialect);  // It tells the witness of its roots.
        folder.witness->confirm_absent(refusal);
        return std::nullopt;
    }
}

/// The layout of a tileset without a layer.json.
Manifest assumed_layout(const Resource& folder, WebStore::Dialect dialect) {
    if (folder.http) {
        return {};
    }
    refuse_if_unfinished(join_path(folder.address, manifest_name), *folder.files);
    if (auto layout = find_layout(folder)) {
        return std::move(*layout);
    }
    if (make_store(folder, Manifest(), dialect)->can_list()) {
        throw Error(folder.name(), no_tiles);
    }
    return {};
}

TileLayer open_layer(const Resource& folder, const Resource& manifest_site,
                     const StoreOptions& options, WebStore::Dialect dialect) {
    TileLayer layer;
    if (const auto text = read_manifest(folder, manifest_site, dialect)) {
        layer.name = manifest_site.name();
        if (folder.http && !is_terrain_manifest(*text)) {
            throw NotTerrain(layer.name, ": does not describe Cesium terrain");
        }
        layer.manifest = about(layer.name, [&] { return parse_manifest(*text); });
    } else {
        layer.name = folder.name();
        layer.has_manifest = false;
        layer.manifest = assumed_layout(folder, dialect);
        layer.manifest.format.heightmap = options.heightmap;
        learn_from(*make_store(folder, layer.manifest, dialect), layer.manifest);
        if (options.row_order || options.projection) {
            layer.manifest.available.clear();
        }
    }
    options.apply_to(layer.manifest);
    layer.store = about(layer.name, [&] { return make_store(folder, layer.manifest, dialect); });
    if (!layer.manifest.coverage.empty()) {
        Manifest layout;
        layout.tiling = layer.manifest.tiling;
        layout.url_templates = {coverage_template};
        layer.coverage_files = make_store(folder, layout, WebStore::Dialect::plain);
    }
    return layer;
}

std::vector<TileLayer> open_stack(Resource folder, const Resource& manifest_site,
                                  const StoreOptions& options, WebStore::Dialect dialect) {
    std::vector<TileLayer> layers;
    layers.push_back(open_layer(folder, manifest_site, options, dialect));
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
        if (layers.size() == most_layers || std::any_of(layers.begin(), layers.end(), is_same)) {
            throw Error(layers.front().name, ": parentUrl leads in a circle, or through more than ",
                        most_layers, " tilesets");
        }
        if (parent.manifest.tiling != last->tiling ||
            parent.manifest.format.encoding != last->format.encoding) {
            throw Error(
                name,
                ": its parentUrl has another format or projection, which Cesium cannot stack");
        }
        layers.push_back(std::move(parent));
    }
    return layers;
}

TileLayer open_mbtiles(const std::string& path, const StoreOptions& options) {
    auto store = std::make_unique<MbtilesStore>(path);
    TileLayer layer;
    layer.name = path;
    if (auto manifest = store->manifest()) {
        layer.manifest = std::move(*manifest);
        layer.manifest.row_order = RowOrder::from_south;  // Its scheme is that of the URLs.
    } else {
        layer.manifest = store->outline();
        layer.manifest.format.heightmap = options.heightmap;
        learn_from(*store, layer.manifest);
        if (options.row_order) {
            layer.manifest.available.clear();
        } else if (layer.manifest.format.encoding != Encoding::mesh &&
                   store->claims_rows_from_north()) {
            throw Error(
                path, ": says that its rows count from the north, though those of MBTiles do not; ",
                "give SCHEME=slippyMap if it is right, or else SCHEME=tms");
        }
    }
    options.apply_to(layer.manifest);
    store->set_row_order(layer.manifest.row_order);
    layer.store = std::move(store);
    if (!layer.manifest.coverage.empty()) {
        layer.coverage_files = std::make_shared<MbtilesCoverage>(path);
    }
    return layer;
}

Resource tileset_in_zip(const std::string& path, const Resource& top) {
    if (auto folder = find_zipped_tileset(top)) {
        return std::move(*folder);
    }
    throw NotTerrain(path, top.files->list(top.address).empty()
                               ? ": is empty, cut short or no zip file"
                               : no_tiles);
}

}  // namespace

std::vector<TileLayer> open_layers(const std::string& path, const StoreOptions& options) {
    if (options.tile) {
        throw Error(without_secrets(path),
                    ": TILE places a single .terrain file, but this is a whole tileset");
    }
    if (const auto asset = ion_asset_of(path)) {
        // The server is a setting and no open option, or a VRT could send the user's token
        // anywhere.
        const IonAsset found = locate_ion_asset(
            CPLGetConfigOption("CESIUM_ION_SERVER", "https://api.cesium.com/"), *asset,
            token_for("ion:" + *asset, options)
                .value_or(CPLGetConfigOption("CESIUM_ION_TOKEN", "")),
            options.headers);
        auto layers =
            open_stack(found.folder, found.folder.at(manifest_name), options,
                       found.is_external ? WebStore::Dialect::plain : WebStore::Dialect::ion);
        layers.front().manifest.attribution += found.attribution;
        return layers;
    }
    const Resource site = resource_of(path, options);
    std::optional<FileKind> kind;  // A folder has none.
    if (site.http ? has_extension(path, ".json")
                  : is_zip(path) || (!is_folder(path) && exists(path))) {
        kind = kind_of_file(path);
    }
    std::vector<TileLayer> layers;
    if (is_arcgis(site.address)) {
        auto store = std::make_unique<ArcgisStore>(Resource{as_folder_url(site.address), site.http},
                                                   options.arcgis_grid);
        layers.push_back({site.name(), store->manifest(), nullptr});
        layers.back().store = std::move(store);
    } else if (kind == FileKind::mbtiles) {
        layers.push_back(open_mbtiles(path, options));
    } else if (kind == FileKind::manifest) {
        layers = open_stack(site.folder(), site, options, WebStore::Dialect::plain);
    } else {
        const Resource folder = site.http ? Resource{as_folder_url(site.address), site.http}
                                : kind == FileKind::zip ? tileset_in_zip(path, site)
                                                        : site;
        layers = open_stack(folder, manifest_in(folder), options, WebStore::Dialect::plain);
    }
    return layers;
}

bool is_tileset(const std::string& path, bool path_is_folder) {
    try {
        if (path_is_folder) {
            return holds_tileset({path, nullptr});
        }
        if (is_mbtiles(path)) {
            return !is_url(path) && MbtilesStore(path).holds_terrain();
        }
        const bool is_named_so =
            lower_case(CPLGetFilename(without_secrets(path).c_str())) == manifest_name;
        return has_tile_extension(path) ||
               (is_named_so && (is_url(path) || is_manifest({path, nullptr})));
    } catch (const Error&) {
        return false;  // What cannot be read cannot be claimed.
    }
}

}  // namespace cesium_terrain
