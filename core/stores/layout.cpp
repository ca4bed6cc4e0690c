#include "core/stores/layout.hpp"

#include "core/formats/mesh_placement.hpp"
#include "core/stores/destination.hpp"
#include "core/stores/folder_tiles.hpp"

namespace cesium_terrain {

void learn_from(const Bytes& file, const TileNumbers& numbers, Manifest& manifest) {
    if (picture_type_of(file)) {
        manifest.format.codec =
            manifest.format.codec->is_rgb ? manifest.format.codec : &unknown_rgb_codec;
        manifest.tiling = Tiling(Projection::web_mercator);
    } else if (const auto mesh = try_parse_mesh(file)) {
        manifest.format.codec = &mesh_codec;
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
        tries.push_back(*std::ranges::min_element(keys));
    }
    std::string first_failure;
    bool has_terrain = false;
    for (auto key = tries.begin(); key != tries.end() && !manifest.format.codec->is_mesh; ++key) {
        try {
            if (const auto file = store.read(
                    *key, std::max(QuantizedMesh::limit_bytes, manifest.format.limit_bytes()))) {
                learn_from(*file, TileNumbers::of(*key, RowOrder::from_south), manifest);
                if (!has_terrain && manifest.format.codec == &heightmap_codec) {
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
        if (FolderTiles(folder, layout_of(url_template)).find_tiles([](auto&) { return true; })) {
            return layout_of(url_template);
        }
    }
    return std::nullopt;
}

std::optional<Manifest> find_picture_layout(const Resource& folder) {
    for (const char* url_template : picture_templates) {
        if (FolderTiles(folder, picture_layout(url_template)).find_tiles([](auto&) {
                return true;
            })) {
            return picture_layout(url_template);
        }
    }
    return std::nullopt;
}

Resource manifest_in(const Resource& folder) {
    Resource plain = folder.at(manifest_name);
    if (folder.http || folder.files->has(plain.address)) {
        return plain;
    }
    if (Resource gzipped = folder.at(concat(manifest_name, gzip_suffix));
        folder.files->has(gzipped.address)) {
        return gzipped;
    }
    for (const char* name : tilejson_names) {
        if (!folder.host.files->is_remote(folder.address) && is_manifest(folder.at(name))) {
            return folder.at(name);
        }
    }
    return plain;
}

bool is_unfinished(const std::string& folder, const FileTree& files) {
    const std::string work = join_path(folder, work_folder_name);
    const auto has = [&](const char* name) { return files.has(join_path(work, name)); };
    // An old tileset that never had a layer.json is whole for as long as the new one waits.
    return files.has(work) && !files.has(join_path(folder, manifest_name)) &&
           (!has(stage_name) || has(new_manifest_name) || has(cleared_mark_name));
}

bool is_manifest(const Resource& file) {
    const auto text = file.files->has(file.address) ? file.read_json_text() : std::nullopt;
    return text && is_terrain_manifest(*text);
}

bool holds_tileset(const Resource& folder) {
    return find_layout(folder) || is_manifest(manifest_in(folder)) ||
           is_unfinished(folder.address, *folder.files);
}

}  // namespace cesium_terrain
