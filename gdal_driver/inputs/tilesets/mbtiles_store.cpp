#include "gdal_driver/inputs/tilesets/mbtiles_store.hpp"

#include "core/base/json.hpp"
#include "core/formats/mesh_placement.hpp"
#include "core/formats/path_template.hpp"
#include "gdal_driver/host/files.hpp"

namespace cesium_terrain {
namespace {

/// A picture can have a heightmap's size by chance, and a heightmap has nothing else to know it by.
bool is_picture(std::span<const std::uint8_t> file) {
    const std::string_view bytes(reinterpret_cast<const char*>(file.data()), file.size());
    return bytes.starts_with("\x89PNG") ||
           (bytes.starts_with("\xFF\xD8\xFF") && bytes.ends_with("\xFF\xD9")) ||
           (bytes.starts_with("RIFF") && bytes.find("WEBP") == 8);
}

bool is_terrain_tile(std::span<const std::uint8_t> file) {
    try {
        return try_parse_mesh(file) || decode_heightmap(file, {});
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

MbtilesStore::Reader::Reader(const std::string& path)
    : database(path, Database::Access::read),
      select(database.prepare("SELECT tile_data FROM tiles WHERE zoom_level = ? AND tile_column "
                              "= ? AND tile_row = ?")) {}

MbtilesStore::MbtilesStore(const std::string& path)
    : path_(path),
      readers_([whole = absolute_path(path)] { return std::make_shared<Reader>(whole); }) {
    metadata_ = readers_.use([](Reader& reader) {
        std::map<std::string, std::string> metadata;
        if (reader.database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'metadata'").step()) {
            for (auto rows = reader.database.prepare("SELECT name, value FROM metadata");
                 rows.step();) {
                metadata[rows.text(0)] = as_utf8(rows.text(1));
            }
        }
        return metadata;
    });
}

bool MbtilesStore::holds_terrain() const {
    return readers_.use([this](Reader& reader) {
        int terrain_lead = 0;  // One damaged tile does not decide.
        bool has_terrain = false;
        for (auto rows = reader.database.prepare("SELECT tile_data FROM tiles LIMIT 3");
             rows.step();) {
            if (is_picture(rows.blob(0))) {
                return false;
            }
            const bool is_terrain = is_terrain_tile(rows.blob(0));
            has_terrain = has_terrain || is_terrain;
            terrain_lead += is_terrain ? 1 : -1;
        }
        return (has_terrain && terrain_lead >= 0) || !manifest_text().empty();
    });
}

std::string MbtilesStore::manifest_text() const {
    for (const char* name : {"json", "layer.json", "layer_json"}) {
        if (is_terrain_manifest(value(name))) {
            return value(name);
        }
    }
    return "";
}

std::optional<Manifest> MbtilesStore::manifest() const {
    const std::string text = manifest_text();
    if (text.empty()) {
        return std::nullopt;
    }
    Manifest manifest = about(path_, [&] { return parse_manifest(text); });
    manifest.parent_url.clear();
    return manifest;
}

std::string MbtilesStore::value(const char* name) const {
    return metadata_.contains(name) ? metadata_.at(name) : "";
}

bool MbtilesStore::claims_rows_from_north() const {
    return value("scheme") == "xyz" || value("scheme") == "slippyMap";
}

Manifest MbtilesStore::outline() const {
    Manifest manifest;
    manifest.name = value("name");
    manifest.description = value("description");
    manifest.attribution = value("attribution");
    if (value("projection") == "EPSG:3857" || value("crs") == "EPSG:3857" ||
        value("srs") == "EPSG:3857" || value("profile").ends_with("mercator")) {
        manifest.tiling = Tiling(Projection::web_mercator);
    }
    return manifest;
}

std::optional<Bytes> MbtilesStore::read(const TileKey& key, std::size_t limit_bytes) const {
    const TileNumbers numbers = TileNumbers::of(key, row_order_);
    return readers_.use([&](Reader& reader) -> std::optional<Bytes> {
        if (!reader.select.with(*numbers.z, *numbers.x, *numbers.y).step()) {
            return std::nullopt;
        }
        const auto blob = reader.select.blob(0);
        if (blob.size() > limit_bytes) {
            throw Error(name(key), ": larger than the limit of ", limit_bytes,
                        " bytes for such a file");
        }
        return Bytes(blob.begin(), blob.end());
    });
}

std::string MbtilesStore::name(const TileKey& key) const {
    const TileNumbers numbers = TileNumbers::of(key, row_order_);
    return path_ + " (tile " + std::to_string(*numbers.z) + '/' + std::to_string(*numbers.x) + '/' +
           std::to_string(*numbers.y) + ')';
}

bool MbtilesStore::find_tiles(const Visit& visit) const {
    return readers_.use([&](Reader& reader) {
        auto rows = reader.database.prepare("SELECT zoom_level, tile_column, tile_row FROM tiles");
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

bool MbtilesStore::may_have_any_of(const TileRegion& /*listed*/, int level) const {
    return readers_.use([level](Reader& reader) {
        return reader.database.prepare("SELECT 1 FROM tiles WHERE zoom_level = ? LIMIT 1")
            .with(std::int64_t{level})
            .step();
    });
}

}  // namespace cesium_terrain
