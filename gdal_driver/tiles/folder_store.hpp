#pragma once

#include <cpl_string.h>

#include <functional>
#include <string>
#include <vector>

#include "core/terrain/availability.hpp"
#include "core/terrain/manifest.hpp"
#include "core/terrain/path_template.hpp"
#include "core/terrain/tile_source.hpp"

namespace cesium_terrain {

/// Tiles as files under a folder, on any of GDAL's virtual file systems.
class FolderStore final : public TileSource {
public:
    FolderStore(std::string folder, const Manifest& manifest);

    std::optional<Bytes> read(const TileKey& key, std::size_t limit_bytes) const override;
    std::string name(const TileKey& key) const override;

    /// Stops at the first file that fits the templates.
    bool has_any_tile() const;

    /// The `listed` levels that have files at all; with no list, the files that are there.
    Availability survey(std::vector<TileRegion> listed) const;

private:
    /// Returns true to stop the search.
    using Visit = std::function<bool(const TileKey&)>;

    const PathTemplate& template_for(const TileNumbers& numbers) const;
    bool has_any_of(const TileRegion& listed, int level) const;
    bool find_tiles(const TileNumbers& known, const Visit& visit) const;
    bool find_under(const std::string& path, const PathTemplate& pattern, std::size_t depth,
                    const TileNumbers& known, const Visit& visit) const;

    std::string folder_;
    Tiling tiling_;
    RowOrder row_order_;
    std::vector<PathTemplate> templates_;

    /// rasterio, for one, keeps credentials here, where other threads would not see them.
    CPLStringList opener_config_;
};

}  // namespace cesium_terrain
