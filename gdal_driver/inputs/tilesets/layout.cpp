#include "gdal_driver/inputs/tilesets/layout.hpp"

#include <cpl_conv.h>

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/formats/mesh_placement.hpp"
#include "gdal_driver/inputs/tilesets/folder_store.hpp"
#include "gdal_driver/inputs/tilesets/mbtiles_store.hpp"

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
    // A few of the deepest, and one of the coarsest in case those are all damaged.
    constexpr std::size_t deep_tries = 3;
    std::vector<TileKey> tries(std::min(deep_tries, keys.size()));
    std::partial_sort_copy(keys.begin(), keys.end(), tries.begin(), tries.end(), std::greater());
    if (keys.size() > deep_tries) {
        tries.push_back(*std::min_element(keys.begin(), keys.end()));
    }
    std::string first_failure;
    bool has_terrain = false;
    for (auto key = tries.begin(); key != tries.end() && manifest.format.encoding != Encoding::mesh;
         ++key) {
        try {
            if (const auto file = store.read(
                    *key, std::max(QuantizedMesh::limit_bytes, manifest.format.limit_bytes()))) {
                learn_from(*file, TileNumbers::of(*key, RowOrder::from_south), manifest);
                if (!has_terrain && manifest.format.encoding != Encoding::mesh) {
                    about(store.name(*key) + ": is not Cesium terrain",
                          [&] { manifest.format.decode(*file); });
                }
                has_terrain = true;
            }
        } catch (const Error& error) {
            first_failure = first_failure.empty() ? error.what() : first_failure;
        }
    }
    if (!has_terrain && !first_failure.empty()) {
        throw Error(first_failure);
    }
    manifest.available = store.can_list() && manifest.row_order == RowOrder::from_south
                             ? regions_of(keys)
                             : std::vector<TileRegion>();
}

std::optional<Manifest> find_layout(const Resource& folder) {
    for (const char* url_template : usual_templates) {
        Manifest manifest;
        manifest.url_templates = {url_template};
        FolderStore store(folder.address, manifest, folder.files);
        store.allow_gzipped_names();
        if (store.find_tiles([](const TileKey&) { return true; })) {
            return manifest;
        }
    }
    return std::nullopt;
}

Resource manifest_in(const Resource& folder) {
    Resource plain = folder.at(manifest_name);
    Resource gzipped = folder.at(concat(manifest_name, gzip_suffix));
    const bool is_gzipped =
        !folder.http && !folder.files->has(plain.address) && folder.files->has(gzipped.address);
    return is_gzipped ? std::move(gzipped) : std::move(plain);
}

bool is_unfinished(const std::string& path, const FileTree& files) {
    if (is_mbtiles(path)) {
        return files.has(path + work_folder_name) && !files.has(path);
    }
    const std::string work = join_path(folder_of(path), work_folder_name);
    const auto has = [&](const char* name) { return files.has(join_path(work, name)); };
    if (std::string_view(CPLGetFilename(path.c_str())) != manifest_name || !files.has(work) ||
        files.has(path)) {
        return false;
    }
    // An old tileset that never had a layer.json is whole for as long as the new one waits.
    return !has(stage_name) || has(new_manifest_name) || has(cleared_mark_name);
}

void refuse_if_unfinished(const std::string& path, const FileTree& files) {
    if (is_unfinished(path, files)) {
        throw Error(is_mbtiles(path) ? path : folder_of(path),
                    ": the write of this tileset is unfinished; if it is not still running, "
                    "run it again with RESUME=YES to finish it");
    }
}

bool is_manifest(const Resource& file) {
    const auto text = file.files->has(file.address) ? file.read_json_text() : std::nullopt;
    return text && is_terrain_manifest(*text);
}

bool holds_tileset(const Resource& folder) {
    return find_layout(folder) || is_manifest(manifest_in(folder)) ||
           is_unfinished(join_path(folder.address, manifest_name), *folder.files);
}

std::optional<Resource> find_zipped_tileset(Resource top) {
    constexpr int deepest = 3;
    constexpr std::size_t most_folders = 64;  // More are some other kind of archive.
    std::vector<Resource> folders = {std::move(top)};
    for (int depth = 0; depth <= deepest && folders.size() <= most_folders; ++depth) {
        std::vector<Resource> found;
        std::copy_if(folders.begin(), folders.end(), std::back_inserter(found), holds_tileset);
        if (found.size() > 1) {
            throw Error(found[0].name(), " and ", found[1].name(),
                        " are both tilesets; name one of them");
        }
        if (!found.empty()) {
            return found.front();
        }
        for (const Resource& folder : std::exchange(folders, {})) {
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
