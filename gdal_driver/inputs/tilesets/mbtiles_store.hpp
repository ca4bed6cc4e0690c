#pragma once

#include <map>

#include "core/base/text.hpp"
#include "core/formats/manifest.hpp"
#include "core/stores/tile_store.hpp"
#include "gdal_driver/inputs/tilesets/file_handles.hpp"
#include "gdal_driver/inputs/tilesets/sqlite.hpp"

namespace cesium_terrain {

/// Going by its name.
inline bool is_mbtiles(const std::string& path) {
    return lower_case(path).ends_with(".mbtiles");
}

/// Tiles in an MBTiles file.
class MbtilesStore final : public TileStore {
public:
    explicit MbtilesStore(const std::string& path);

    /// Whether its first tiles are terrain or, unless they are pictures, it has a layer.json.
    bool holds_terrain() const;

    /// From a layer.json in the metadata, if there is one.
    std::optional<Manifest> manifest() const;

    /// What the metadata says without one. The encoding and tiling are still to be found.
    Manifest outline() const;

    /// Whether the metadata says so. Programs copy that word also where they have turned the rows.
    bool claims_rows_from_north() const;

    /// They count from the south in a proper file. Call it before any thread reads.
    void set_row_order(RowOrder order) { row_order_ = order; }

    std::optional<Bytes> read(const TileKey& key, std::size_t limit_bytes) const override;
    std::string name(const TileKey& key) const override;

    bool can_list() const override { return true; }
    bool find_tiles(const Visit& visit) const override;
    bool may_have_any_of(const TileRegion& listed, int level) const override;

private:
    struct Reader {
        explicit Reader(const std::string& path);

        Database database;
        Database::Statement select;
    };

    std::string value(const char* name) const;
    std::string manifest_text() const;

    std::string path_;
    RowOrder row_order_ = RowOrder::from_south;
    FileHandles<Reader> readers_;
    std::map<std::string, std::string> metadata_;
};

}  // namespace cesium_terrain
