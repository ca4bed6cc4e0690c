#include "gdal_driver/jobs/tile/kept_tileset.hpp"

#include "core/formats/culling.hpp"
#include "core/formats/mesh_format.hpp"
#include "core/stores/layout.hpp"
#include "core/stores/url.hpp"
#include "core/terrain/data_extent.hpp"

namespace cesium_terrain {
namespace {

/// What one of a store's deepest tiles says of them all. On coarse levels several tilings fit.
Manifest as_the_tiles_are(const TileLayer& layer, const std::vector<TileKey>& keys) {
    Manifest manifest = layer.manifest;
    const TileKey key = std::ranges::max(keys);
    const Bytes file = layer.store->read(key, QuantizedMesh::limit_bytes).value_or(Bytes());
    if (const Codec* codec = codec_of(file);
        codec != nullptr && codec->manifest_format != nullptr) {
        manifest.format.codec = codec;
    }
    if (const auto mesh = try_parse_mesh(file);
        mesh && !culling_faults(*mesh, manifest.tiling, key).sphere.empty()) {
        learn_from(file, TileNumbers::of(key, manifest.row_order), manifest);
    }
    return manifest;
}

}  // namespace

KeptTileset::KeptTileset(const std::string& path, const StoreOptions& access,
                         const Context& context) {
    TileOptions options;
    static_cast<StoreOptions&>(options) = access;
    std::vector<TileLayer> layers = open_layers(path, options, context);
    if (layers.front().kind == &single_tile_store) {
        throw Error(without_secrets(path), ": is a single file; name a whole tileset");
    }
    for (std::size_t i = 0; i < layers.size(); ++i) {
        std::vector<TileKey> keys = layers[i].store->all_tiles();
        if (keys.empty()) {
            continue;
        }
        const Manifest real = as_the_tiles_are(layers[i], keys);
        if (i == 0 && (real.tiling != layers[0].manifest.tiling ||
                       real.row_order != layers[0].manifest.row_order)) {
            options.projection =
                real.tiling.is_geographic() ? Projection::geographic : Projection::web_mercator;
            options.row_order = real.row_order;
            layers = open_layers(path, options, context);
            keys = layers[0].store->all_tiles();
        }
        layers[i].manifest.format = real.format;
        layers[i].manifest.available = regions_of(keys);
    }
    is_stacked_ = layers.size() > 1;
    tileset_ = open_tileset(layers, options, context);
    const Surface& surface = *tileset_.surface;
    for (const TileKey& key : likely_tiles(surface.tiling(), surface.availability().levels())) {
        const auto file = surface.source().read(key, QuantizedMesh::limit_bytes);
        is_gzipped_ = is_gzipped_ || (file && gunzip(*file, QuantizedMesh::limit_bytes));
    }
}

int KeptTileset::level(std::optional<int> deepest_level) const {
    return std::min(deepest_level.value_or(max_level), tileset_.known_level);
}

TileSettings KeptTileset::settings(const Destination& destination, std::optional<bool> gzip,
                                   std::optional<int> deepest_level) const {
    const Codec& codec = *manifest().format.codec;
    const bool is_alike = destination.expects_gzip() == tileset_.expects_gzip;
    if (codec.is_rgb) {
        return {.tiling = manifest().tiling,
                .codec = &codec,
                .deepest_level = level(deepest_level),
                .rgb = manifest().format.rgb};
    }
    return {.tiling = codec.manifest_format != nullptr ? manifest().tiling : Tiling(),
            .codec = codec.encode != nullptr ? &codec : &heightmap_codec,
            .deepest_level = level(deepest_level),
            .gzip = gzip.value_or(is_alike ? is_gzipped_ : destination.expects_gzip()),
            .normals =
                codec.is_mesh && std::ranges::count(manifest().extensions, "octvertexnormals") > 0};
}

SourceTileset KeptTileset::source(const Destination& destination, std::optional<bool> gzip,
                                  std::optional<int> deepest_level,
                                  const std::optional<LonLatBox>& extent) const {
    const Surface& surface = *tileset_.surface;
    const auto window =
        extent ? std::optional(surface.tiling().extent_across(*extent)) : std::nullopt;
    // Only our own writer's bounds can be trusted, and only it leaves a checksum.
    const bool has_true_bounds = manifest().bounds && !manifest().checksum.empty();
    return {.surface = surface,
            .level = level(deepest_level),
            .extent = window            ? *window
                      : has_true_bounds ? surface.tiling().extent_across(*manifest().bounds)
                                        : DataExtent(surface, manifest(), tileset_.known_level)
                                              .on_level(tileset_.known_level),
            .window = window,
            .may_have_water = manifest().format.codec->has_masks ||
                              std::ranges::count(manifest().extensions, "watermask") > 0,
            .care = manifest().metadata_interval > 0 ? SourceTileset::Care::drop_lists
                                                     : SourceTileset::Care::none,
            .keeps_gzip = !gzip && destination.expects_gzip() == tileset_.expects_gzip};
}

Manifest KeptTileset::passed_on() const {
    Manifest passed;
    passed.name = manifest().name.empty() ? "terrain" : manifest().name;
    passed.description = manifest().description;
    passed.attribution = manifest().attribution;
    passed.sea_level_epsg = manifest().sea_level_epsg;
    for (const char* extension : {"vertexnormals", "octvertexnormals", "watermask"}) {
        passed.extensions.insert(
            passed.extensions.end(),
            std::min<std::size_t>(1, std::ranges::count(manifest().extensions, extension)),
            extension);
    }
    return passed;
}

}  // namespace cesium_terrain
