#include "gdal_driver/tiles/layout.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/terrain/mesh_placement.hpp"
#include "gdal_driver/stores/folder_store.hpp"

namespace cesium_terrain {

void learn_from(const Bytes& file, const TileNumbers& numbers, Manifest& manifest) {
    if (const auto mesh = try_parse_mesh(file)) {
        manifest.format.encoding = Encoding::mesh;
        if (const auto place = place_by_numbers(mesh->header, numbers)) {
            manifest.tiling = place->tiling;
            manifest.row_order = place->row_order;
        }
    }
}

void learn_from(const TileStore& store, Manifest& manifest) {
    std::vector<TileKey> keys =
        store.can_list() ? store.all_tiles() : std::vector<TileKey>{{0, 0, 0}, {0, 1, 0}};
    constexpr std::ptrdiff_t tries = 3;
    const auto last = keys.begin() + std::min(tries, std::ssize(keys));
    std::partial_sort(keys.begin(), last, keys.end(), std::greater());
    for (auto key = keys.begin(); key != last && manifest.format.encoding != Encoding::mesh;
         ++key) {
        try {
            learn_from(store.read(*key, QuantizedMesh::limit_bytes).value_or(Bytes{}),
                       TileNumbers::of(*key, RowOrder::from_south), manifest);
        } catch (const Error&) {
            continue;  // It is an error for whoever needs that tile.
        }
    }
    manifest.available = store.can_list() && manifest.row_order == RowOrder::from_south
                             ? regions_of(keys)
                             : std::vector<TileRegion>();
}

std::optional<Manifest> find_layout(const Site& folder) {
    for (const char* url_template : usual_templates) {
        Manifest manifest;
        manifest.url_templates = {url_template};
        if (FolderStore(folder.address, manifest, folder.files).find_tiles([](const TileKey&) {
                return true;
            })) {
            return manifest;
        }
    }
    return std::nullopt;
}

bool is_manifest(const Site& file) {
    const auto text = file.files->has(file.address) ? file.read_json_text() : std::nullopt;
    return text && is_terrain_manifest(*text);
}

bool holds_tileset(const Site& folder) {
    return find_layout(folder) || is_manifest(folder.at(manifest_name));
}

std::optional<Site> find_zipped_tileset(Site top) {
    constexpr int deepest = 3;
    constexpr std::size_t most_folders = 64;  // More are some other kind of archive.
    std::vector<Site> folders = {std::move(top)};
    for (int depth = 0; depth <= deepest && folders.size() <= most_folders; ++depth) {
        std::vector<Site> found;
        std::copy_if(folders.begin(), folders.end(), std::back_inserter(found), holds_tileset);
        if (found.size() > 1) {
            throw Error(found[0].name(), " and ", found[1].name(),
                        " are both tilesets; name one of them");
        }
        if (!found.empty()) {
            return found.front();
        }
        for (const Site& folder : std::exchange(folders, {})) {
            for (const std::string& name : folder.files->list(folder.address)) {
                if (!name.starts_with('.') && name != "__MACOSX") {
                    folders.push_back({join_path(folder.address, name), nullptr, folder.files});
                }
            }
        }
    }
    return std::nullopt;
}

}  // namespace cesium_terrain
