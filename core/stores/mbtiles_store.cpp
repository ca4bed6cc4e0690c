// The store of an MBTiles file. A write puts its files into a new database, in one order whoever
// made them, and one rename puts that in the old one's place. Coverage files and records each have
// a table beside that of the tiles. An update changes the database itself, in one transaction.

#include "core/base/json.hpp"
#include "core/stores/file_handles.hpp"
#include "core/stores/layout.hpp"
#include "core/stores/sqlite.hpp"
#include "core/stores/store.hpp"

namespace cesium_terrain {
namespace {

bool is_terrain_tile(std::span<const std::uint8_t> file) {
    try {
        // A heightmap without masks is too plain for its codec to recognise.
        const Codec* codec = codec_of(file);
        return codec != nullptr ? codec->manifest_format != nullptr
                                : bool(decode_heightmap(file, {}));
    } catch (const Error&) {
        return false;
    }
}

/// The table of each StoredKind.
constexpr std::array<const char*, 3> file_tables = {"tiles", "coverage", "updates"};

/// One of the tables of files. If the table is absent, so are its files.
class MbtilesTable final : public TileStore {
public:
    MbtilesTable(const StoreName& file, std::string table, RowOrder row_order)
        : path_(file.path),
          table_(std::move(table)),
          row_order_(row_order),
          readers_([this, files = file.host.files, whole = absolute_path(file.path)] {
              return std::make_shared<Reader>(files, whole, table_);
          }) {}

    std::optional<Bytes> read(const TileKey& key, std::size_t limit_bytes) const override {
        const TileNumbers numbers = TileNumbers::of(key, row_order_);
        return readers_.use([&](Reader& reader) -> std::optional<Bytes> {
            if (!reader.select || !reader.select->with(*numbers.z, *numbers.x, *numbers.y).step()) {
                return std::nullopt;
            }
            const auto blob = reader.select->blob(0);
            if (blob.size() > limit_bytes) {
                throw Error(name(key), ": larger than the limit of ", limit_bytes,
                            " bytes for such a file");
            }
            Bytes file(blob.begin(), blob.end());
            reader.select->with();  // Until it starts again, it keeps a writer waiting.
            return file;
        });
    }

    std::string name(const TileKey& key) const override {
        const auto [z, x, y] = TileNumbers::of(key, row_order_);
        return table_ != "tiles" ? path_ + " (table " + table_ + ')'
                                 : path_ + " (tile " + std::to_string(*z) + '/' +
                                       std::to_string(*x) + '/' + std::to_string(*y) + ')';
    }

    bool can_list() const override { return true; }

    bool find_tiles(const Visit& visit) const override {
        return readers_.use([&](Reader& reader) {
            auto rows = reader.prepare("SELECT zoom_level, tile_column, tile_row FROM " + table_);
            while (rows.step()) {
                const auto key = TileNumbers{rows.integer(0), rows.integer(1), rows.integer(2)}.key(
                    Tiling(), row_order_);
                if (key && visit(*key)) {
                    return true;
                }
            }
            return false;
        });
    }

    bool may_have_any_of(const TileRegion& /*listed*/, int level) const override {
        return readers_.use([&](Reader& reader) {
            return reader.prepare("SELECT 1 FROM " + table_ + " WHERE zoom_level = ? LIMIT 1")
                .with(std::int64_t{level})
                .step();
        });
    }

private:
    struct Reader : Database {
        Reader(const std::shared_ptr<const FileSystem>& files, const std::string& path,
               const std::string& table)
            : Database(files, path, Access::read) {
            if (table == "tiles" || has_table(table)) {
                select.emplace(
                    prepare("SELECT tile_data FROM " + table +
                            " WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?"));
            }
        }
        std::optional<Statement> select;
    };

    std::string path_;
    std::string table_;
    RowOrder row_order_;
    FileHandles<Reader> readers_;
};

/// What a file says about itself. Opening it throws unless it has a table of tiles.
class MbtilesMetadata {
public:
    explicit MbtilesMetadata(const StoreName& file)
        : path_(file.path),
          database_(file.host.files, absolute_path(file.path), Database::Access::read) {
        database_.prepare("SELECT zoom_level, tile_column, tile_row, tile_data FROM tiles");
        if (database_.has_table("metadata")) {
            for (auto rows = database_.prepare("SELECT name, value FROM metadata"); rows.step();) {
                values_[rows.text(0)] = as_utf8(rows.text(1));
            }
        }
    }

    /// Whether its first tiles are terrain or, unless they are pictures, it has a layer.json.
    /// Pictures are terrain only if it names their encoding.
    bool holds_terrain() const {
        int terrain_lead = 0;  // One damaged tile does not decide.
        bool has_terrain = false;
        for (auto rows = database_.prepare("SELECT tile_data FROM tiles LIMIT 3"); rows.step();) {
            // A picture can have a heightmap's size by chance.
            if (picture_type_of(rows.blob(0))) {
                return rgb_codec_named(value("encoding")) != &unknown_rgb_codec ||
                       is_picture_manifest(manifest_text());
            }
            const bool is_terrain = is_terrain_tile(rows.blob(0));
            has_terrain = has_terrain || is_terrain;
            terrain_lead += is_terrain ? 1 : -1;
        }
        return (has_terrain && terrain_lead >= 0) || !manifest_text().empty();
    }

    /// From a layer.json in the metadata, if there is one.
    std::optional<Manifest> manifest() const {
        const std::string text = manifest_text();
        if (text.empty()) {
            return std::nullopt;
        }
        Manifest manifest = about(path_, [&] { return parse_manifest(text); });
        manifest.parent_url.clear();
        return manifest;
    }

    /// What the metadata says without one. The codec and the tiling are still to be found.
    Manifest outline() const {
        Manifest manifest;
        manifest.name = value("name");
        manifest.description = value("description");
        manifest.attribution = value("attribution");
        if (const Codec* codec = rgb_codec_named(value("encoding")); codec != &unknown_rgb_codec) {
            manifest.format.codec = codec;
        }
        if (value("projection") == "EPSG:3857" || value("crs") == "EPSG:3857" ||
            value("srs") == "EPSG:3857" || value("profile").ends_with("mercator")) {
            manifest.tiling = Tiling(Projection::web_mercator);
        }
        return manifest;
    }

    std::optional<LonLatBox> bounds() const {
        std::vector<double> sides;
        const std::string text = value("bounds");
        for (const std::string_view side : split(text, ", ")) {
            sides.push_back(parse_number(side).value_or(0));
        }
        return sides.size() == 4 ? std::optional(LonLatBox{sides[0], sides[1], sides[2], sides[3]})
                                 : std::nullopt;
    }

    /// Programs copy this word from their source also where they have turned the rows.
    bool claims_rows_from_north() const {
        return value("scheme") == "xyz" || value("scheme") == "slippyMap";
    }

private:
    std::string value(const char* name) const {
        return values_.contains(name) ? values_.at(name) : "";
    }

    std::string manifest_text() const {
        for (const char* name : {"json", "layer.json", "layer_json"}) {
            if (is_terrain_manifest(value(name))) {
                return value(name);
            }
        }
        return "";
    }

    std::string path_;
    Database database_;
    std::map<std::string, std::string> values_;
};

bool is_mbtiles_name(const StoreName& name) {
    return (name.may_be_file() && lower_case(name.path).ends_with(".mbtiles")) ||
           name.first_bytes.starts_with("SQLite format 3");
}

IsTerrain identify_mbtiles(const StoreName& name) {
    if (name.type == PathType::absent) {
        const FileSystem& files = *name.host.files;
        return files.has(name.path + work_folder_name) && !files.has(name.path) ? IsTerrain::maybe
                                                                                : IsTerrain::no;
    }
    try {
        return MbtilesMetadata(name).holds_terrain() ? IsTerrain::yes : IsTerrain::no;
    } catch (const Error&) {
        return IsTerrain::no;
    }
}

std::vector<TileLayer> open_mbtiles(const StoreName& name, const StoreOptions& options,
                                    const Context& /*context*/) {
    const MbtilesMetadata metadata(name);
    const std::optional<Manifest> stated = metadata.manifest();
    TileLayer layer{&mbtiles_store, name.path, stated ? *stated : metadata.outline()};
    Manifest& manifest = layer.manifest;
    manifest.row_order = RowOrder::from_south;  // The scheme in a layer.json is that of the URLs.
    if (!stated) {
        manifest.format.heightmap = options.heightmap;
        learn_from(MbtilesTable(name, "tiles", RowOrder::from_south), manifest);
        if (manifest.format.codec->is_rgb) {
            manifest.bounds = metadata.bounds();
        }
        if (options.row_order) {
            manifest.available.clear();
        } else if (manifest.format.codec == &heightmap_codec && metadata.claims_rows_from_north()) {
            throw Error(
                name.path,
                ": says that its rows count from the north, though those of MBTiles do not; ",
                "give SCHEME=slippyMap if it is right, or else SCHEME=tms");
        }
    }
    options.apply_to(manifest);
    layer.store = std::make_shared<MbtilesTable>(name, "tiles", manifest.row_order);
    if (!manifest.coverage.empty()) {
        layer.coverage_files =
            std::make_shared<MbtilesTable>(name, "coverage", RowOrder::from_south);
    }
    return {layer};
}

class MbtilesDestination final : public Destination {
public:
    explicit MbtilesDestination(const StoreName& name)
        : Destination(name.host, name.path + work_folder_name),
          file_{name.host, name.path, PathType::file} {
        if (is_virtual(file_.path)) {
            throw Error(file_.path,
                        ": MBTiles must be written as an ordinary file, not on a /vsi path");
        }
        if (files_->is_folder(file_.path)) {
            throw Error(file_.path, ": is a folder, but its name is that of a file");
        }
        if (has_content() && identify_mbtiles(file_) != IsTerrain::yes) {
            throw Error(file_.path, ": holds something other than terrain; choose another name");
        }
    }

    std::optional<Manifest> finished_tileset() const override {
        return has_content() ? std::optional(MbtilesMetadata(file_).manifest().value_or(Manifest()))
                             : std::nullopt;
    }

    void publish(const Manifest& manifest, const std::string& layer_json,
                 const std::function<void(const VisitFile&)>& for_each_file) const override {
        const std::string draft = join_path(work_folder(), "draft.mbtiles");
        files_->remove(draft);
        {
            const Database database(files_, draft, Database::Access::write);
            database.execute(
                "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; BEGIN;"
                "CREATE TABLE metadata (name TEXT, value TEXT)");
            for (const char* table : file_tables) {
                database.execute(concat("CREATE TABLE ", table,
                                        " (zoom_level INTEGER, tile_column INTEGER, tile_row "
                                        "INTEGER, tile_data BLOB);"
                                        "CREATE UNIQUE INDEX ",
                                        table == file_tables[0] ? "tile" : table, "_index ON ",
                                        table, " (zoom_level, tile_column, tile_row)")
                                     .c_str());
            }
            insert(database, manifest, layer_json, for_each_file);
            database.execute("COMMIT");
        }
        // SQLite would play an old file's journal back into the new one.
        for (const char* journal : {"-wal", "-shm", "-journal"}) {
            files_->remove(file_.path + journal);
        }
        files_->move(draft, file_.path);
        clear_work_folder();
    }

    bool expects_gzip() const override { return true; }

    std::optional<Bytes> old_file(const TileKey& key, StoredKind kind) const override {
        return has_content() ? old_tables_->at(int(kind)).read(key, limit_bytes) : std::nullopt;
    }

    bool can_patch() const override {
        return has_content() &&
               Database(files_, file_.path, Database::Access::read).has_table(file_tables[2]);
    }

    void patch(const Manifest& manifest, const std::string& layer_json,
               const std::function<void(const VisitFile&)>& for_each_file,
               const std::vector<StoredFile>& removed) const override {
        old_tables_.reset();  // An open reader would keep the file from giving up its log.
        const Database database(files_, file_.path, Database::Access::write);
        // After a kill, a reader could not play back a journal, but it can pass over a log's end.
        if (!database.prepare("SELECT 1 FROM pragma_journal_mode WHERE journal_mode = 'wal'")
                 .step()) {
            database.execute("PRAGMA journal_mode = OFF; PRAGMA journal_mode = WAL");
        }
        database.execute(
            "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE; DELETE FROM metadata WHERE name IN "
            "('name', 'format', 'encoding', 'attribution', 'bounds', 'minzoom', 'maxzoom', "
            "'json')");
        for (const StoredFile& file : removed) {
            const auto [z, x, y] = TileNumbers::of(file.key, RowOrder::from_south);
            database
                .prepare(concat("DELETE FROM ", file_tables[int(file.kind)],
                                " WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?"))
                .with(*z, *x, *y)
                .step();
        }
        insert(database, manifest, layer_json, for_each_file);
        database.execute("COMMIT");
        try {
            database.execute("PRAGMA busy_timeout = 0; PRAGMA journal_mode = OFF");
        } catch (const Error&) {
            database.execute(
                "PRAGMA wal_checkpoint");  // A reader has it open, so it keeps its log.
        }
        clear_work_folder();
    }

private:
    static void insert(const Database& database, const Manifest& manifest,
                       const std::string& layer_json,
                       const std::function<void(const VisitFile&)>& for_each_file) {
        const LonLatBox box = manifest.bounds.value();
        const TileFormat& format = manifest.format;
        auto describe = database.prepare("INSERT INTO metadata VALUES (?, ?)");
        for (const auto& [name, value] : std::map<std::string, std::string>{
                 {"name", manifest.name},
                 {"format",
                  format.codec->is_rgb ? extension_of(format.rgb.picture) : format.name()},
                 {"attribution", manifest.attribution},
                 {"bounds",
                  concat(box.west_deg, ',', box.south_deg, ',', box.east_deg, ',', box.north_deg)},
                 {"minzoom", concat(manifest.min_zoom)},
                 {"maxzoom", concat(manifest.available.size() - 1)},
                 {"json", layer_json}}) {
            describe.with(name, value).step();
        }
        if (format.codec->is_rgb) {
            describe.with(std::string("encoding"), std::string(format.name())).step();
        }
        const auto into = [&](int kind) {
            return database.prepare(
                concat("INSERT OR REPLACE INTO ", file_tables[kind], " VALUES (?, ?, ?, ?)"));
        };
        std::array inserts = {into(0), into(1), into(2)};
        for_each_file([&](const StoredFile& file) {
            const auto [z, x, y] = TileNumbers::of(file.key, RowOrder::from_south);
            inserts[int(file.kind)].with(*z, *x, *y, file.bytes).step();
        });
    }

    /// Programs make an empty file to reserve a name.
    bool has_content() const { return files_->size_of(file_.path) > 0U; }

    StoreName file_;
    using Tables = std::array<MbtilesTable, 3>;
    mutable std::unique_ptr<Tables> old_tables_{
        new Tables{{{file_, file_tables[0], RowOrder::from_south},
                    {file_, file_tables[1], RowOrder::from_south},
                    {file_, file_tables[2], RowOrder::from_south}}}};
};

}  // namespace

const StoreKind mbtiles_store = {.extension = ".mbtiles",
                                 .recognises = is_mbtiles_name,
                                 .identify = identify_mbtiles,
                                 .open = open_mbtiles,
                                 .create = make_destination<MbtilesDestination>,
                                 .description = "an .mbtiles file",
                                 .manifest_place = "the JSON in the metadata table",
                                 .expects_gzip = true};

}  // namespace cesium_terrain
