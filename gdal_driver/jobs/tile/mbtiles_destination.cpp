// A tileset that is written as MBTiles. Its files wait in the checkpoints, and go into a new
// database in one order whoever made them. One rename puts that in the old one's place.

#include <cpl_vsi.h>

#include "core/formats/path_template.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/inputs/tilesets/layer.hpp"
#include "gdal_driver/inputs/tilesets/layout.hpp"
#include "gdal_driver/inputs/tilesets/mbtiles_store.hpp"
#include "gdal_driver/jobs/tile/destination.hpp"

namespace cesium_terrain {
namespace {

class MbtilesDestination final : public Destination {
public:
    explicit MbtilesDestination(std::string path) : path_(std::move(path)) {
        if (is_virtual(path_)) {
            throw Error(path_, ": MBTiles must be written as an ordinary file, not on a /vsi path");
        }
        if (cesium_terrain::is_folder(path_)) {
            throw Error(path_, ": is a folder, but its name is that of a file");
        }
        if (has_content() && !is_tileset(path_, false)) {
            throw Error(path_, ": holds something other than terrain; choose another name");
        }
    }

    bool is_folder() const override { return false; }
    std::string work_folder() const override { return path_ + work_folder_name; }
    void begin() override { make_folders(work_folder()); }

    std::optional<Manifest> finished_tileset() const override {
        return has_content() ? std::optional(MbtilesStore(path_).manifest().value_or(Manifest()))
                             : std::nullopt;
    }

    WrittenFile put(const TileKey& key, WrittenKind kind, Bytes bytes) const override {
        return {key, kind, bytes.size(), std::move(bytes)};
    }
    bool still_has(const WrittenFile& file) const override {
        return file.bytes.size() == file.size;
    }

    void publish(const Manifest& manifest, const std::string& layer_json,
                 const std::function<void(const VisitFile&)>& for_each_file) const override {
        const std::string draft = join_path(work_folder(), "draft.mbtiles");
        remove_file(draft);
        {
            const Database database(draft, Database::Access::create);
            database.execute(
                "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; BEGIN;"
                "CREATE TABLE metadata (name TEXT, value TEXT);"
                "CREATE TABLE tiles (zoom_level INTEGER, tile_column INTEGER, tile_row INTEGER, "
                "tile_data BLOB);"
                "CREATE UNIQUE INDEX tile_index ON tiles (zoom_level, tile_column, tile_row);"
                "CREATE TABLE coverage (zoom_level INTEGER, tile_column INTEGER, tile_row INTEGER, "
                "tile_data BLOB);"
                "CREATE UNIQUE INDEX coverage_index ON coverage (zoom_level, tile_column, "
                "tile_row)");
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
            auto tiles = database.prepare("INSERT INTO tiles VALUES (?, ?, ?, ?)");
            auto coverage = database.prepare("INSERT INTO coverage VALUES (?, ?, ?, ?)");
            for_each_file([&](const WrittenFile& file) {
                const TileNumbers numbers = TileNumbers::of(file.key, RowOrder::from_south);
                (file.kind == WrittenKind::tile ? tiles : coverage)
                    .with(*numbers.z, *numbers.x, *numbers.y, file.bytes)
                    .step();
            });
            database.execute("COMMIT");
        }
        // SQLite would play an old file's journal back into the new one.
        for (const char* journal : {"-wal", "-shm", "-journal"}) {
            remove_file(path_ + journal);
        }
        move_file(draft, path_);
        clear_work_folder();
    }

private:
    /// Programs make an empty file to reserve a name.
    bool has_content() const {
        VSIStatBufL status;
        return VSIStatL(path_.c_str(), &status) == 0 && status.st_size > 0;
    }

    std::string path_;
};

}  // namespace

std::unique_ptr<Destination> mbtiles_destination(std::string path) {
    return std::make_unique<MbtilesDestination>(std::move(path));
}

}  // namespace cesium_terrain
