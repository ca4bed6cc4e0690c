// The coverage files that our writer puts into MBTiles, in a table beside that of the tiles.
#pragma once

#include "core/base/text.hpp"
#include "core/formats/path_template.hpp"
#include "core/stores/tile_source.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/inputs/tilesets/file_handles.hpp"
#include "gdal_driver/inputs/tilesets/sqlite.hpp"

namespace cesium_terrain {

class MbtilesCoverage final : public TileSource {
public:
    explicit MbtilesCoverage(const std::string& path)
        : path_(path), databases_([whole = absolute_path(path)] {
              return std::make_shared<Database>(whole, Database::Access::read);
          }) {}

    std::optional<Bytes> read(const TileKey& key, std::size_t /*limit_bytes*/) const override {
        return databases_.use([&](const Database& database) -> std::optional<Bytes> {
            if (!database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'coverage'").step()) {
                return std::nullopt;
            }
            const TileNumbers numbers = TileNumbers::of(key, RowOrder::from_south);
            auto select = database.prepare(
                "SELECT tile_data FROM coverage WHERE zoom_level = ? "
                "AND tile_column = ? AND tile_row = ?");
            if (!select.with(*numbers.z, *numbers.x, *numbers.y).step()) {
                return std::nullopt;
            }
            const auto blob = select.blob(0);
            return Bytes(blob.begin(), blob.end());
        });
    }

    std::string name(const TileKey& /*key*/) const override { return path_ + " (table coverage)"; }

private:
    std::string path_;
    FileHandles<Database> databases_;
};

}  // namespace cesium_terrain
