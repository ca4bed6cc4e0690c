#include "gdal_driver/tiles/tileset.hpp"

#include <array>

#include "core/error.hpp"
#include "gdal_driver/files.hpp"
#include "gdal_driver/tiles/folder_store.hpp"

namespace cesium_terrain {
namespace {

constexpr const char* manifest_name = "layer.json";
constexpr std::size_t manifest_limit_bytes = std::size_t{64} << 20;

/// How far above a single tile its layer.json may be.
constexpr int folders_to_climb = 5;

/// The layouts that are tried when no layer.json gives one.
constexpr std::array usual_templates = {"{z}/{x}/{y}.terrain", "{z}_{x}_{y}.terrain"};

class OneFile final : public TileSource {
public:
    OneFile(std::string path, TileKey key) : path_(std::move(path)), key_(key) {}

    std::optional<Bytes> read(const TileKey& key, std::size_t limit_bytes) const override {
        return key == key_ ? read_file(path_, limit_bytes) : std::nullopt;
    }
    std::string name(const TileKey& /*key*/) const override { return path_; }

private:
    std::string path_;
    TileKey key_;
};

std::optional<std::string> read_manifest_text(const std::string& path) {
    auto bytes = read_file(path, manifest_limit_bytes);
    if (!bytes) {
        return std::nullopt;
    }
    // A copy taken from a server may still have the server's compression.
    if (auto inflated = about(path, [&] { return gunzip(*bytes, manifest_limit_bytes); })) {
        bytes = std::move(inflated);
    }
    return std::string(bytes->begin(), bytes->end());
}

bool holds_terrain_manifest(const std::string& path) {
    const auto text = read_manifest_text(path);
    return text && is_terrain_manifest(*text);
}

void apply(const TileOptions& options, Manifest& manifest) {
    manifest.tiling = options.projection ? Tiling(*options.projection) : manifest.tiling;
    manifest.row_order = options.row_order.value_or(manifest.row_order);
}

/// A manifest for a folder that has none, if it has tiles.
std::optional<Manifest> infer_manifest(const std::string& folder) {
    for (const char* url_template : usual_templates) {
        const Manifest manifest{.url_templates = {url_template}};
        if (FolderStore(folder, manifest).has_any_tile()) {
            return manifest;
        }
    }
    return std::nullopt;
}

Tileset open_folder(const std::string& folder, const std::string& manifest_path,
                    const TileOptions& options) {
    if (options.tile) {
        throw Error(folder, ": TILE places a single .terrain file, but this is a whole tileset");
    }
    Tileset tileset;
    if (const auto text = read_manifest_text(manifest_path)) {
        tileset.manifest = about(manifest_path, [&] { return parse_manifest(*text); });
        tileset.files = {manifest_path};
    } else if (auto inferred = infer_manifest(folder)) {
        tileset.manifest = std::move(*inferred);
        tileset.files = {folder};
    } else {
        throw Error(folder, ": has neither a layer.json nor tiles named z/x/y.terrain");
    }
    apply(options, tileset.manifest);
    about(tileset.files.front(), [&] {
        auto store = std::make_unique<FolderStore>(folder, tileset.manifest);
        Availability availability = store->survey(std::move(tileset.manifest.available));
        tileset.surface = std::make_shared<Surface>(
            tileset.manifest.tiling, std::move(availability), std::move(store), options.surface);
    });
    return tileset;
}

/// The numbers in a tile's path, if a layer.json above it claims it. Fills in `tileset`.
std::optional<TileNumbers> find_in_own_tileset(const std::string& path, Tileset& tileset) {
    const std::vector<std::string_view> names = split(path, "/");
    std::string folder = path;
    for (std::size_t depth = 1; depth <= folders_to_climb && depth < names.size(); ++depth) {
        folder = folder_of(folder);
        const std::string manifest_path = join_path(folder, manifest_name);
        const auto text = exists(manifest_path) ? read_manifest_text(manifest_path) : std::nullopt;
        if (!text || !is_terrain_manifest(*text)) {
            continue;
        }
        Manifest manifest = about(manifest_path, [&] { return parse_manifest(*text); });
        for (const std::string& url_template : manifest.url_templates) {
            const PathTemplate pattern =
                about(manifest_path, [&] { return PathTemplate(url_template, manifest.version); });
            if (const auto numbers = pattern.match_end(names);
                numbers && pattern.depth() == depth) {
                tileset.manifest = std::move(manifest);
                tileset.files.push_back(manifest_path);
                return numbers;
            }
        }
    }
    return std::nullopt;
}

Tileset open_single_tile(const std::string& path, const TileOptions& options) {
    Tileset tileset{.files = {path}};
    const std::string full_path = absolute_path(path);
    std::optional<TileNumbers> numbers = find_in_own_tileset(full_path, tileset);
    const std::string lower_path = lower_case(full_path);
    for (const char* url_template : usual_templates) {
        numbers = numbers ? numbers : PathTemplate(url_template).match_end(split(lower_path, "/"));
    }
    Manifest& manifest = tileset.manifest;
    apply(options, manifest);
    manifest.bounds.reset();

    numbers = options.tile ? options.tile : numbers;
    const auto placed = numbers ? numbers->key(manifest.tiling, manifest.row_order) : std::nullopt;
    if (options.tile && !placed) {
        throw Error(path, ": TILE names a tile outside the EPSG:", manifest.tiling.epsg_code(),
                    " grid");
    }
    tileset.is_placed = placed.has_value();

    const TileKey key = placed.value_or(TileKey{});
    std::vector<TileRegion> levels(key.level + 1);
    levels.back() = TileRegion(std::array{TileRange{key.x, key.y, key.x + 1, key.y + 1}});
    tileset.surface =
        std::make_shared<Surface>(manifest.tiling, Availability(std::move(levels)),
                                  std::make_unique<OneFile>(path, key), options.surface);
    tileset.surface->tile(key);  // A file that is no tile fails to open, not at the first read.
    return tileset;
}

}  // namespace

Tileset open_tileset(const std::string& path, const TileOptions& options) {
    if (is_folder(path)) {
        return open_folder(path, join_path(path, manifest_name), options);
    }
    if (!exists(path)) {
        throw Error(path, ": no such file or folder");
    }
    if (lower_case(path).ends_with(".json")) {
        return open_folder(folder_of(path), path, options);
    }
    return open_single_tile(path, options);
}

bool is_tileset(const std::string& path, bool path_is_folder) {
    try {
        if (path_is_folder) {
            const std::string manifest_path = join_path(path, manifest_name);
            return (exists(manifest_path) && holds_terrain_manifest(manifest_path)) ||
                   infer_manifest(path);
        }
        const std::string name = lower_case(path.substr(path.find_last_of("/\\") + 1));
        return name.ends_with(".terrain") ||
               (name == manifest_name && holds_terrain_manifest(path));
    } catch (const Error&) {
        return false;  // What cannot be read cannot be claimed.
    }
}

}  // namespace cesium_terrain
