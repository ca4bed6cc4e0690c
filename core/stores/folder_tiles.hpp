// Reads and lists tiles that are files under a folder, by the templates of a manifest.
#pragma once

#include <array>

#include "core/stores/resource.hpp"
#include "core/stores/tile_store.hpp"

namespace cesium_terrain {

/// A tile may have ".gz" after the name that its template gives.
class FolderTiles final : public TileStore {
public:
    FolderTiles(Resource folder, const Manifest& manifest);

    /// Call it before reading, so that a failure is not taken for an absent tile. Locally, a tile
    /// is then an error if its level's folder has gone. On cloud storage, the folder's AccessProbe
    /// tells absent tiles from refused ones, and the folder may turn out not to be listable.
    void guard_reads(const Manifest& manifest);

    std::optional<Bytes> read(const TileKey& key, std::size_t limit_bytes) const override;
    std::string name(const TileKey& key) const override;

    bool can_list() const override { return can_list_; }
    bool paces_requests() const override { return false; }
    bool find_tiles(const Visit& visit) const override { return find_tiles({}, visit); }
    bool may_have_any_of(const TileRegion& listed, int level) const override;
    std::vector<std::string> files(std::int64_t listed) const override;

private:
    const PathTemplate& template_for(const TileNumbers& numbers) const;
    std::string path_of(const TileKey& key) const;
    bool has_tile(const std::string& path) const;
    std::optional<TileNumbers> match(const PathTemplate& pattern, std::size_t depth,
                                     std::string_view entry, const TileNumbers& known) const;

    bool find_tiles(const TileNumbers& known, const Visit& visit) const;
    bool find_under(const std::string& path, const PathTemplate& pattern, std::size_t depth,
                    const TileNumbers& known, const Visit& visit) const;

    Resource folder_;
    bool is_remote_ = folder_.host.files->is_remote(folder_.address);
    Tiling tiling_;
    RowOrder row_order_;
    std::vector<PathTemplate> templates_;
    std::array<std::string, max_level + 1> level_folders_;  ///< Empty where none is watched.
    bool can_list_ = true;
};

}  // namespace cesium_terrain
