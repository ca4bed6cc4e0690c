// A tileset that is written as a folder. Where an old one is in the way, the new tiles wait in the
// work folder, and are swapped in by steps that any later run can take up.

#include <cpl_vsi.h>

#include <set>

#include "core/stores/coverage.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/host/url.hpp"
#include "gdal_driver/inputs/tilesets/folder_store.hpp"
#include "gdal_driver/inputs/tilesets/layout.hpp"
#include "gdal_driver/inputs/tilesets/resource.hpp"
#include "gdal_driver/jobs/tile/destination.hpp"

namespace cesium_terrain {
namespace {

constexpr const char* tile_template = "{z}/{x}/{y}.terrain";

Manifest layout_of(const std::string& url_template) {
    Manifest layout;
    layout.url_templates = {url_template};
    return layout;
}

/// Cesium's assumption stands in for a manifest that is absent or damaged.
Manifest read_manifest(const std::string& path) {
    try {
        return parse_manifest(Resource{path, nullptr}.read_json_text().value_or(""));
    } catch (const Error&) {
        return {};
    }
}

void delete_tiles(const std::string& folder, Manifest manifest) {
    // Templates that leave the folder name files that are not this tileset's to delete.
    std::erase_if(manifest.url_templates, [&](const std::string& url_template) {
        return url_template.starts_with('/') || is_url(url_template) ||
               PathTemplate(url_template, manifest.version).expand({0, 0, 0}).find("..") !=
                   std::string::npos;
    });
    std::set<std::string, std::greater<>> emptied;
    const auto remove_all = [&](const Manifest& layout) {
        FolderStore store(folder, layout);
        store.allow_gzipped_names();
        for (const TileKey& key : store.all_tiles()) {
            remove_file(store.name(key));
            for (std::string path = folder_of(store.name(key));
                 path.size() > folder.size() + 1 ||
                 (path.size() > folder.size() && folder.ends_with('/'));
                 path = folder_of(path)) {
                emptied.insert(path);
            }
        }
    };
    remove_all(manifest);
    for (const std::string own : {tile_template, coverage_template}) {
        remove_all(layout_of(own));
        remove_all(layout_of(own + ".partial"));
    }
    for (const std::string& path : emptied) {
        if (list_folder(path).empty()) {
            VSIRmdir(path.c_str());
        }
    }
}

/// Moves a file, or all that is in a folder, leaving whatever else is at `to`.
void merge_into(const std::string& from, const std::string& to) {
    if (!is_folder(from)) {
        move_file(from, to);
    } else if (is_virtual(to) || exists(to) || VSIRename(from.c_str(), to.c_str()) != 0) {
        for (const std::string& name : list_folder(from)) {
            merge_into(join_path(from, name), join_path(to, name));
        }
    }
}

class FolderDestination final : public Destination {
public:
    explicit FolderDestination(std::string folder) : folder_(std::move(folder)) {
        if (exists(folder_) && !cesium_terrain::is_folder(folder_)) {
            throw Error(folder_, ": is a file; name a folder, or a file that ends in .mbtiles");
        }
        const auto text = Resource{manifest_path(), nullptr}.read_json_text();
        if (text && !is_terrain_manifest(*text)) {
            throw Error(manifest_path(),
                        ": belongs to something other than terrain; choose another folder");
        }
    }

    bool is_folder() const override { return true; }
    std::string work_folder() const override { return join_path(folder_, work_folder_name); }

    std::optional<Manifest> finished_tileset() const override {
        // In this order: another shard writes the job's file before its first tile.
        const bool is_whole = exists(manifest_path()) || (find_layout({folder_, nullptr}) &&
                                                          (!exists(job_path()) || exists(stage())));
        return is_whole ? std::optional(read_manifest(manifest_path())) : std::nullopt;
    }

    void begin() override {
        make_folders(finished_tileset() ? stage() : work_folder());
        const std::string target = exists(stage()) ? stage() : folder_;
        tiles_.emplace(target, layout_of(tile_template));
        coverage_.emplace(target, layout_of(coverage_template));
    }

    void discard() const override {
        if (exists(job_path()) && !finished_tileset()) {
            delete_tiles(folder_, {});
        }
        clear_work_folder();
    }

    WrittenFile put(const TileKey& key, WrittenKind kind, Bytes bytes) const override {
        WrittenFile file{key, kind, bytes.size()};
        write_file(path_of(file), bytes);
        return file;
    }

    bool still_has(const WrittenFile& file) const override {
        VSIStatBufL status;
        return VSIStatL(path_of(file).c_str(), &status) == 0 &&
               std::size_t(status.st_size) == file.size;
    }

    void publish(const Manifest& /*manifest*/, const std::string& layer_json,
                 const std::function<void(const VisitFile&)>& /*for_each_file*/) const override {
        const bool swaps = exists(stage());
        write_file(swaps ? new_manifest() : manifest_path(),
                   Bytes(layer_json.begin(), layer_json.end()));
        swaps ? finish_swap() : clear_work_folder();
    }

    bool has_unfinished_swap() const override {
        return exists(new_manifest()) || exists(cleared_mark());
    }

    /// The folder has no layer.json while it holds parts of both tilesets, so it is never read so.
    void finish_swap() const override {
        if (!exists(cleared_mark())) {
            const std::string old_manifest = join_path(work_folder(), "old.json");
            if (exists(manifest_path())) {
                move_file(manifest_path(), old_manifest);
            }
            const bool had_manifest = exists(old_manifest);
            delete_tiles(folder_, had_manifest
                                      ? read_manifest(old_manifest)
                                      : find_layout({folder_, nullptr}).value_or(Manifest()));
            remove_file(concat(manifest_path(), gzip_suffix));
            write_file(cleared_mark(), Bytes(1));
        }
        if (exists(new_manifest())) {
            merge_into(stage(), folder_);
            move_file(new_manifest(), manifest_path());
        }
        clear_work_folder();
    }

private:
    std::string manifest_path() const { return join_path(folder_, manifest_name); }

    std::string stage() const { return join_path(work_folder(), stage_name); }
    std::string new_manifest() const { return join_path(work_folder(), new_manifest_name); }
    std::string cleared_mark() const { return join_path(work_folder(), cleared_mark_name); }

    std::string path_of(const WrittenFile& file) const {
        return (file.kind == WrittenKind::tile ? tiles_ : coverage_)->name(file.key);
    }

    std::string folder_;
    std::optional<FolderStore> tiles_;
    std::optional<FolderStore> coverage_;
};

}  // namespace

std::unique_ptr<Destination> folder_destination(std::string folder) {
    return std::make_unique<FolderDestination>(std::move(folder));
}

}  // namespace cesium_terrain
