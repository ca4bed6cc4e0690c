#include "gdal_driver/writer/destination.hpp"

#include <cpl_vsi.h>

#include <set>

#include "gdal_driver/files.hpp"
#include "gdal_driver/stores/folder_store.hpp"
#include "gdal_driver/stores/mbtiles_store.hpp"
#include "gdal_driver/stores/site.hpp"
#include "gdal_driver/stores/url.hpp"

namespace cesium_terrain {
namespace {

/// The manifest in a folder, or Cesium's assumption if there is none or it is damaged.
Manifest manifest_in(const std::string& folder) {
    try {
        return parse_manifest(
            Site{join_path(folder, "layer.json"), nullptr}.read_json_text().value_or(""));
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
        const FolderStore store(folder, layout);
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
    for (const char* usual : {"{z}/{x}/{y}.terrain", "{z}/{x}/{y}.terrain.partial"}) {
        Manifest layout;
        layout.url_templates = {usual};
        remove_all(layout);
    }
    for (const std::string& path : emptied) {
        if (list_folder(path).empty()) {
            VSIRmdir(path.c_str());
        }
    }
}

void delete_folder_tileset(const std::string& folder) {
    const Manifest old = manifest_in(folder);
    remove_file(join_path(folder, "layer.json"));
    delete_tiles(folder, old);
}

class FolderDestination final : public Destination {
public:
    explicit FolderDestination(std::string folder) : folder_(std::move(folder)) {
        if (exists(folder_) && !cesium_terrain::is_folder(folder_)) {
            throw Error(folder_, ": is a file; name a folder, or a file that ends in .mbtiles");
        }
        const auto text = Site{manifest_path(), nullptr}.read_json_text();
        if (text && !is_terrain_manifest(*text)) {
            throw Error(manifest_path(),
                        ": belongs to something other than terrain; choose another folder");
        }
    }

    bool is_folder() const override { return true; }
    std::string work_folder() const override { return join_path(folder_, ".unfinished"); }

    void begin() override {
        // In this order: another shard makes the work folder before its first tile.
        const bool has_tiles =
            FolderStore(folder_, Manifest()).find_tiles([](const TileKey&) { return true; });
        const bool replaces = exists(manifest_path()) || (has_tiles && !exists(work_folder()));
        make_folders(replaces ? stage() : work_folder());
        store_.emplace(exists(stage()) ? stage() : folder_, Manifest());
    }

    void discard() const override {
        if (exists(work_folder()) && !exists(stage()) && !exists(manifest_path())) {
            delete_tiles(folder_, {});
        }
        VSIRmdirRecursive(work_folder().c_str());
    }

    WrittenTile put(const TileKey& key, Bytes file) const override {
        write_file(store_->name(key), file);
        return {key, file.size(), {}};
    }

    bool still_has(const WrittenTile& tile) const override {
        VSIStatBufL status;
        return VSIStatL(store_->name(tile.key).c_str(), &status) == 0 &&
               std::size_t(status.st_size) == tile.size;
    }

    void publish(const Manifest& /*manifest*/, const std::string& layer_json,
                 const std::function<void(const VisitTile&)>& for_each_tile) const override {
        if (exists(stage())) {
            delete_folder_tileset(folder_);
            const FolderStore target(folder_, Manifest());
            for_each_tile([&](const WrittenTile& tile) {
                move_file(store_->name(tile.key), target.name(tile.key));
            });
        }
        write_file(manifest_path(), Bytes(layer_json.begin(), layer_json.end()));
        VSIRmdirRecursive(work_folder().c_str());
    }

private:
    std::string manifest_path() const { return join_path(folder_, "layer.json"); }

    /// New tiles wait here while an old tileset is in their place.
    std::string stage() const { return join_path(work_folder(), "tiles"); }

    std::string folder_;
    std::optional<FolderStore> store_;
};

/// Tiles wait in the checkpoints, and go into the database in one order whoever made them.
class MbtilesDestination final : public Destination {
public:
    explicit MbtilesDestination(std::string path) : path_(std::move(path)) {
        if (is_virtual(path_)) {
            throw Error(path_, ": MBTiles must be written as an ordinary file, not on a /vsi path");
        }
    }

    bool is_folder() const override { return false; }
    std::string work_folder() const override { return path_ + ".unfinished"; }
    void begin() override { make_folders(work_folder()); }
    void discard() const override { VSIRmdirRecursive(work_folder().c_str()); }

    WrittenTile put(const TileKey& key, Bytes file) const override {
        return {key, file.size(), std::move(file)};
    }
    bool still_has(const WrittenTile& tile) const override { return tile.file.size() == tile.size; }

    void publish(const Manifest& manifest, const std::string& layer_json,
                 const std::function<void(const VisitTile&)>& for_each_tile) const override {
        const std::string draft = join_path(work_folder(), "draft.mbtiles");
        remove_file(draft);
        {
            const Database database(draft, Database::Access::create);
            database.execute(
                "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; BEGIN;"
                "CREATE TABLE metadata (name TEXT, value TEXT);"
                "CREATE TABLE tiles (zoom_level INTEGER, tile_column INTEGER, tile_row INTEGER, "
                "tile_data BLOB);"
                "CREATE UNIQUE INDEX tile_index ON tiles (zoom_level, tile_column, tile_row)");
            const LonLatBox box = manifest.bounds.value();
            auto describe = database.prepare("INSERT INTO metadata VALUES (?, ?)");
            for (const auto& [name, value] : std::map<std::string, std::string>{
                     {"name", manifest.name},
                     {"format", manifest.format.name()},
                     {"attribution", manifest.attribution},
                     {"bounds", concat(box.west_deg, ',', box.south_deg, ',', box.east_deg, ',',
                                       box.north_deg)},
                     {"minzoom", "0"},
                     {"maxzoom", concat(manifest.available.size() - 1)},
                     {"json", layer_json}}) {
                describe.with(name, value).step();
            }
            auto insert = database.prepare("INSERT INTO tiles VALUES (?, ?, ?, ?)");
            for_each_tile([&](const WrittenTile& tile) {
                const TileNumbers numbers = TileNumbers::of(tile.key, RowOrder::from_south);
                insert.with(*numbers.z, *numbers.x, *numbers.y, tile.file).step();
            });
            database.execute("COMMIT");
        }
        move_file(draft, path_);
        discard();
    }

private:
    std::string path_;
};

}  // namespace

std::unique_ptr<Destination> Destination::at(const std::string& path) {
    if (path.empty() || is_url(path) || path.starts_with("/vsizip") ||
        lower_case(path).ends_with(".terrain") || lower_case(path).ends_with(".zip")) {
        throw Error('"', without_secrets(path),
                    "\": a tileset is written to a folder or an .mbtiles file");
    }
    if (is_mbtiles(path)) {
        return std::make_unique<MbtilesDestination>(path);
    }
    return std::make_unique<FolderDestination>(path.ends_with("layer.json") ? folder_of(path)
                                                                            : path);
}

}  // namespace cesium_terrain
