// The store of a tileset's folder in a zip file. It is only read.

#include <algorithm>
#include <utility>

#include "core/stores/layer_json.hpp"
#include "core/stores/layout.hpp"
#include "core/stores/zip_archive.hpp"

namespace cesium_terrain {
namespace {

bool is_zip(const StoreName& name) {
    if (name.path.starts_with(zip_prefix)) {
        return has_extension(name.path, ".zip") || has_extension(name.path, ".zip/");
    }
    return (name.may_be_file() && has_extension(name.path, ".zip")) ||
           name.first_bytes.starts_with("PK\3\4");
}

/// The tileset at the top or, since people zip whole folders, a few folders down. Throws if there
/// are several.
std::optional<Resource> find_zipped_tileset(Resource top) {
    constexpr int deepest = 3;
    constexpr std::size_t most_folders = 64;  // More are some other kind of archive.
    std::vector<Resource> folders = {std::move(top)};
    for (int depth = 0; depth <= deepest && folders.size() <= most_folders; ++depth) {
        std::vector<Resource> found;
        std::ranges::copy_if(folders, std::back_inserter(found), holds_tileset);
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
                    folders.push_back(folder.with(join_path(folder.address, name)));
                }
            }
        }
    }
    return std::nullopt;
}

std::vector<TileLayer> open_zip(const StoreName& name, const StoreOptions& options,
                                const Context& /*context*/) {
    const std::string& path = name.path;
    const std::string root = path.starts_with(zip_prefix) ? path
                             : name.first_bytes.empty()   ? concat(zip_prefix, path)
                                                          : concat(zip_prefix, '{', path, '}');
    const Resource top = Resource::named(root, options, name.host);
    const auto folder = find_zipped_tileset(top);
    if (!folder) {
        throw NotTerrain(path, top.files->list(root).empty()
                                   ? ": is empty, cut short or no zip file"
                                   : no_tiles_message);
    }
    return open_layer_json(*folder, false, options);
}

}  // namespace

const StoreKind zip_store = {
    .extension = ".zip",
    .recognises = is_zip,
    // To tell, its directory must be read, which is most of the work of opening it.
    .identify =
        [](const StoreName& name) {
            return name.type == PathType::absent ? IsTerrain::no : IsTerrain::maybe;
        },
    .open = open_zip,
    .manifest_place = "the zip file's layer.json",
    .how_to_gunzip = "gunzip the tiles once the zip file is unpacked"};

}  // namespace cesium_terrain
