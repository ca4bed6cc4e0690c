#pragma once

#include <cpl_string.h>

#include <array>
#include <string>
#include <vector>

#include "core/terrain/manifest.hpp"
#include "core/terrain/path_template.hpp"
#include "gdal_driver/stores/file_tree.hpp"
#include "gdal_driver/stores/tile_store.hpp"

namespace cesium_terrain {

/// Tiles as files under a folder, on any of GDAL's virtual file systems.
class FolderStore final : public TileStore {
public:
    FolderStore(std::string folder, const Manifest& manifest,
                std::shared_ptr<const FileTree> tree = std::make_shared<FileTree>());

    /// From now on, a tile is an error and not absent if its level's folder has gone. Only for
    /// local files, since it looks for each folder.
    void watch_levels();

    std::optional<Bytes> read(const TileKey& key, std::size_t limit_bytes) const override;
    std::string name(const TileKey& key) const override;

    bool can_list() const override { return true; }
    bool find_tiles(const Visit& visit) const override { return find_tiles({}, visit); }
    bool may_have_any_of(const TileRegion& listed, int level) const override;
    std::vector<std::string> files(std::int64_t listed) const override;

private:
    const PathTemplate& template_for(const TileNumbers& numbers) const;

    bool find_tiles(const TileNumbers& known, const Visit& visit) const;
    bool find_under(const std::string& path, const PathTemplate& pattern, std::size_t depth,
                    const TileNumbers& known, const Visit& visit) const;

    std::string folder_;
    Tiling tiling_;
    RowOrder row_order_;
    std::vector<PathTemplate> templates_;
    std::shared_ptr<const FileTree> tree_;
    std::array<std::string, max_level + 1> level_folders_;  ///< Empty where none is watched.

    /// rasterio, for one, keeps credentials here, where other threads would not see them.
    CPLStringList opener_config_;
};

}  // namespace cesium_terrain
