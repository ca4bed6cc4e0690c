// The store of a tileset that is a folder of files. When a write finds an old tileset in the way,
// the new tiles wait in the work folder, and are swapped in by steps that a later run can take up.

#include <set>

#include "core/stores/coverage.hpp"
#include "core/stores/folder_tiles.hpp"
#include "core/stores/layer_json.hpp"
#include "core/stores/layout.hpp"

namespace cesium_terrain {
namespace {

/// Cesium's assumption stands in for a manifest that is absent or damaged.
Manifest manifest_or_default(const Resource& file) {
    try {
        return parse_manifest(file.read_json_text().value_or(""));
    } catch (const Error&) {
        return {};
    }
}

void delete_tiles(const Resource& top, Manifest manifest) {
    const FileSystem& files = *top.host.files;
    const std::string& folder = top.address;
    // Templates that leave the folder name files that are not this tileset's to delete.
    std::erase_if(manifest.url_templates, [&](const std::string& url_template) {
        return url_template.starts_with('/') || is_url(url_template) ||
               PathTemplate(url_template, manifest.version).expand({0, 0, 0}).find("..") !=
                   std::string::npos;
    });
    std::set<std::string, std::greater<>> emptied;
    const auto remove_all = [&](const Manifest& layout) {
        const FolderTiles store(top, layout);
        for (const TileKey& key : store.all_tiles()) {
            files.remove(store.name(key));
            for (std::string path = folder_of(store.name(key));
                 path.size() > folder.size() + 1 ||
                 (path.size() > folder.size() && folder.ends_with('/'));
                 path = folder_of(path)) {
                emptied.insert(path);
            }
        }
    };
    remove_all(manifest);
    for (const std::string own : stored_templates) {
        remove_all(layout_of(own));
        remove_all(layout_of(own + ".partial"));
    }
    for (const std::string& path : emptied) {
        files.remove_if_empty(path);
    }
}

/// Moves a file, or all that is in a folder, leaving whatever else is at `to`.
void merge_into(const FileSystem& files, const std::string& from, const std::string& to) {
    if (!files.is_folder(from) || (!is_virtual(to) && !files.has(to))) {
        files.move(from, to);
        return;
    }
    for (const std::string& name : files.list(from)) {
        merge_into(files, join_path(from, name), join_path(to, name));
    }
}

class FolderDestination final : public Destination {
public:
    explicit FolderDestination(const StoreName& name)
        : Destination(name.host, join_path(name.path, work_folder_name)),
          folder_(name.path),
          top_{name.host, name.path} {
        if (files_->has(folder_) && !files_->is_folder(folder_)) {
            throw Error(folder_,
                        ": is a file; the tileset to write is a folder, or ends in .mbtiles, "
                        ".pmtiles or .zip");
        }
        const auto text = manifest_.read_json_text();
        if (text && !is_terrain_manifest(*text)) {
            throw Error(manifest_.address,
                        ": belongs to something other than terrain; choose another folder");
        }
    }

    bool is_folder() const override { return true; }

    std::optional<Manifest> finished_tileset() const override {
        // In this order: another shard writes the job's file before its first tile.
        const bool is_whole =
            files_->has(manifest_.address) ||
            (find_layout(top_) && (!files_->has(job_path()) || files_->has(stage_)));
        return is_whole ? std::optional(manifest_or_default(manifest_)) : std::nullopt;
    }

    void expect(const TileFormat& format) override {
        if (format.codec->is_rgb && find_picture_layout(top_) && !files_->has(job_path()) &&
            !manifest_or_default(manifest_).format.codec->is_rgb) {
            throw Error(folder_,
                        ": holds pictures without a layer.json, which would be lost; choose "
                        "another folder");
        }
        Destination::expect(format);
        template_ = tile_template(format);
    }

    void begin() override {
        files_->make_folders(finished_tileset() ? stage_ : work_folder());
        target_ = files_->has(stage_) ? stage_ : folder_;
    }

    void discard() const override {
        if (files_->has(job_path()) && !finished_tileset()) {
            delete_tiles(top_, {.url_templates = {template_}});
            delete_tiles(top_, {.url_templates = {template_ + ".partial"}});
        }
        clear_work_folder();
    }

    StoredFile put(const TileKey& key, StoredKind kind, Bytes bytes) const override {
        StoredFile file{key, kind, bytes.size()};
        files_->write(path_of(file), bytes);
        return file;
    }

    bool still_has(const StoredFile& file) const override {
        return files_->size_of(path_of(file)) == file.size;
    }

    void publish(const Manifest& /*manifest*/, const std::string& layer_json,
                 const std::function<void(const VisitFile&)>& /*for_each_file*/) const override {
        const bool swaps = files_->has(stage_);
        files_->write(swaps ? new_manifest_ : manifest_.address,
                      Bytes(layer_json.begin(), layer_json.end()));
        swaps ? finish_swap() : clear_work_folder();
    }

    std::optional<Bytes> old_file(const TileKey& key, StoredKind kind) const override {
        return files_->read(join_path(folder_, name_of(key, kind)), limit_bytes);
    }

    bool can_patch() const override {
        const Manifest old = manifest_or_default(manifest_);
        return files_->has(manifest_.address) && old.row_order == tile_rows() &&
               old.parent_url.empty() && old.url_templates.size() == 1 &&
               old.url_templates[0].starts_with(template_);
    }

    void patch(const Manifest& /*manifest*/, const std::string& layer_json,
               const std::function<void(const VisitFile&)>& /*for_each_file*/,
               const std::vector<StoredFile>& removed) const override {
        std::string names;
        for (const StoredFile& file : removed) {
            names += name_of(file.key, file.kind) + '\n';
        }
        files_->write(removed_, Bytes(names.begin(), names.end()));
        files_->write(patch_, Bytes(layer_json.begin(), layer_json.end()));
        finish_patch();
    }

    bool has_unfinished_swap() const override {
        return files_->has(new_manifest_) || files_->has(cleared_mark_) || files_->has(patch_);
    }

    /// The folder has no layer.json while it holds parts of both tilesets, so it is never read so.
    void finish_swap() const override {
        if (files_->has(patch_)) {
            return finish_patch();
        }
        if (!files_->has(cleared_mark_)) {
            const std::string old_manifest = join_path(work_folder(), "old.json");
            if (files_->has(manifest_.address)) {
                files_->move(manifest_.address, old_manifest);
            }
            const bool had_manifest = files_->has(old_manifest);
            delete_tiles(top_, had_manifest ? manifest_or_default(top_.with(old_manifest))
                                            : find_layout(top_).value_or(Manifest()));
            files_->remove(concat(manifest_.address, gzip_suffix));
            files_->write(cleared_mark_, Bytes(1));
        }
        if (files_->has(new_manifest_)) {
            merge_into(*files_, stage_, folder_);
            files_->move(new_manifest_, manifest_.address);
        }
        clear_work_folder();
    }

private:
    std::string path_of(const StoredFile& file) const {
        return join_path(target_, name_of(file.key, file.kind));
    }

    /// Whichever layer.json is there, the tiles that it lists are too.
    void finish_patch() const {
        if (files_->has(stage_)) {
            merge_into(*files_, stage_, folder_);
        }
        files_->write(manifest_.address, files_->read(patch_, limit_bytes).value());
        const Bytes listed = files_->read(removed_, limit_bytes).value_or(Bytes());
        const std::string names(listed.begin(), listed.end());
        for (const std::string_view name : split(names, "\n")) {
            std::string path = join_path(folder_, std::string(name));
            files_->remove(path);
            while (files_->remove_if_empty(path = folder_of(path))) {
            }
        }
        clear_work_folder();
    }

    std::string folder_;
    Resource top_;
    Resource manifest_ = top_.with(join_path(folder_, manifest_name));
    std::string stage_ = join_path(work_folder(), stage_name);
    std::string new_manifest_ = join_path(work_folder(), new_manifest_name);
    std::string cleared_mark_ = join_path(work_folder(), cleared_mark_name);
    std::string template_ = stored_templates[0];
    std::string target_;  ///< Where the new files go.
    /// Once the second of these is there, an update's new files are complete.
    std::string removed_ = join_path(work_folder(), "removed.txt");
    std::string patch_ = join_path(work_folder(), "patch.json");
};

/// A file stands for its folder if it is a manifest.
bool is_folder_or_manifest(const StoreName& name) {
    const std::size_t first = name.first_bytes.find_first_not_of("\xEF\xBB\xBF \t\r\n");
    return name.type != PathType::file || has_extension(name.path, ".json") ||
           has_extension(name.path, ".json.gz") ||
           (first != std::string::npos && name.first_bytes[first] == '{' &&
            is_manifest({name.host, name.path}));
}

IsTerrain identify_folder(const StoreName& name) {
    const Resource place{name.host, name.path};
    if (name.type == PathType::absent) {
        const bool awaits_manifest = file_name_of(name.path) == manifest_name &&
                                     is_unfinished(folder_of(name.path), *place.files);
        return awaits_manifest ? IsTerrain::maybe : IsTerrain::no;
    }
    const bool is_terrain =
        name.type == PathType::folder
            ? holds_tileset(place)
            : (is_manifest_name(place.name()) ||
               std::ranges::count(tilejson_names, file_name_of(name.path)) > 0) &&
                  is_manifest(place);
    return is_terrain ? IsTerrain::yes : IsTerrain::no;
}

std::vector<TileLayer> open_folder(const StoreName& name, const StoreOptions& options,
                                   const Context& /*context*/) {
    return open_layer_json(Resource::named(name.path, options, name.host),
                           name.type == PathType::file, options);
}

}  // namespace

const StoreKind folder_store = {.recognises = is_folder_or_manifest,
                                .identify = identify_folder,
                                .open = open_folder,
                                .create = make_destination<FolderDestination>,
                                .description = "a folder"};

}  // namespace cesium_terrain
