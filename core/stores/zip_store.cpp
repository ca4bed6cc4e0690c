// The store of a tileset's folder in a zip file. It is written anew each time.

#include <algorithm>
#include <fstream>
#include <utility>

#include "core/base/native_path.hpp"
#include "core/formats/zip_writer.hpp"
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
std::optional<Resource> find_zipped_tileset(Resource top, bool takes_pictures) {
    constexpr int deepest = 3;
    constexpr std::size_t most_folders = 64;  // More are some other kind of archive.
    std::vector<Resource> folders = {std::move(top)};
    for (int depth = 0; depth <= deepest && folders.size() <= most_folders; ++depth) {
        std::vector<Resource> found;
        std::ranges::copy_if(folders, std::back_inserter(found), [&](const Resource& folder) {
            return holds_tileset(folder) || (takes_pictures && find_picture_layout(folder));
        });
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
    auto folder = find_zipped_tileset(top, false);
    if (!folder) {
        folder = find_zipped_tileset(top, true);
        if (folder && !options.encoding) {
            // These may be map pictures, which other drivers must get their turn at.
            throw NotTerrain(path, ": holds pictures; if they are terrain, give their `ENCODING`");
        }
    }
    if (!folder) {
        throw NotTerrain(path, top.files->list(root).empty()
                                   ? ": is empty, cut short or no zip file"
                                   : no_tiles_message);
    }
    return open_layer_json(*folder, false, options);
}

class ZipDestination final : public Destination {
public:
    explicit ZipDestination(const StoreName& name)
        : Destination(name.host, name.path + work_folder_name), path_(name.path) {
        if (is_virtual(path_) || files_->is_folder(path_)) {
            throw Error(path_, ": a zip file must be written as an ordinary file");
        }
        if (files_->size_of(path_) > 0U) {
            // All of the file is replaced, so it may hold nothing but a tileset.
            old_ = Resource::named(concat(zip_prefix, path_), {}, name.host);
            const auto is_tilesets = [](const std::string& entry) {
                return parse_integer(entry) || entry == manifest_name || entry == "coverage" ||
                       entry == "updates";
            };
            if (!holds_tileset(*old_) ||
                !std::ranges::all_of(old_->files->list(old_->address), is_tilesets)) {
                throw Error(path_, ": holds something other than terrain; choose another name");
            }
        }
    }

    std::optional<Manifest> finished_tileset() const override {
        return old_ ? std::optional(open_layer_json(*old_, false, {}).front().manifest)
                    : std::nullopt;
    }

    StoredFile put(const TileKey& key, StoredKind kind, Bytes bytes) const override {
        return Destination::put(key, kind, gzip(bytes));
    }

    std::optional<Bytes> old_file(const TileKey& key, StoredKind kind) const override {
        return old_ ? old_->at(name_of(key, kind)).read(limit_bytes) : std::nullopt;
    }

    void publish(const Manifest& /*manifest*/, const std::string& layer_json,
                 const std::function<void(const VisitFile&)>& for_each_file) const override {
        const std::string draft = join_path(work_folder(), "draft.zip");
        std::ofstream out(native_path(draft), std::ios::binary);
        ZipWriter zip(out);
        zip.add(manifest_name, gzip(Bytes(layer_json.begin(), layer_json.end())));
        for_each_file(
            [&](const StoredFile& file) { zip.add(name_of(file.key, file.kind), file.bytes); });
        zip.finish();
        if (out.close(); !out) {
            throw Error(path_, ": cannot be written: ", std::generic_category().message(errno));
        }
        files_->move(draft, path_);
        clear_work_folder();
    }

private:
    std::string path_;
    std::optional<Resource> old_;
};

}  // namespace

const StoreKind zip_store = {
    .extension = ".zip",
    .recognises = is_zip,
    // To tell, its directory must be read, which is most of the work of opening it.
    .identify =
        [](const StoreName& name) {
            return name.type == PathType::absent &&
                           !name.host.files->has(name.path + work_folder_name)
                       ? IsTerrain::no
                       : IsTerrain::maybe;
        },
    .open = open_zip,
    .create = make_destination<ZipDestination>,
    .description = "a .zip file",
    .manifest_place = "the zip file's layer.json",
    .how_to_gunzip = "gunzip the tiles once the zip file is unpacked"};

}  // namespace cesium_terrain
