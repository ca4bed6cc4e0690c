// Where a tileset's real data ends. Cesium's formats have no nodata, so our writer records it in
// side files that Cesium never asks for. docs/writing.md describes their format.
#pragma once

#include <array>
#include <map>
#include <mutex>

#include "core/base/cache.hpp"
#include "core/base/context.hpp"
#include "core/formats/tile.hpp"
#include "core/geo/tile_region.hpp"
#include "core/stores/tile_source.hpp"

namespace cesium_terrain {

/// A coverage file may describe its own tile, and tiles up to so many levels below it.
inline constexpr int coverage_depth = 3;

/// The tiles of one coverage file. A tile that is left out has only measured posts.
using CoverageByTile = std::map<TileKey, Coverage>;

/// The file at `key`. Every tile is at or under that key, within coverage_depth.
Bytes encode_coverage(const TileKey& key, const CoverageByTile& tiles);

/// Throws an Error that says what is wrong with the file.
CoverageByTile decode_coverage(const TileKey& key, std::span<const std::uint8_t> file);

/// A tileset's coverage files, read as they are needed. Safe to use from several threads.
class CoverageFiles {
public:
    /// `listed` has the keys of the files, level by level. The first that is absent gets a warning,
    /// and the tiles of any that is absent count as measured.
    CoverageFiles(std::shared_ptr<const TileSource> files, std::vector<TileRegion> listed,
                  const Context& context)
        : files_(std::move(files)),
          listed_(std::move(listed)),
          context_{.on_warning = context.on_warning},
          cache_(context.memory_share(1.0 / 64)) {}

    /// Nothing if all of the tile's posts are measured.
    std::optional<Coverage> of(const TileKey& key) const;

private:
    struct Decoded {
        CoverageByTile tiles;

        std::size_t memory_bytes() const { return tiles.size() * coverage_side * coverage_side; }
    };

    std::shared_ptr<const TileSource> files_;
    std::vector<TileRegion> listed_;
    Context context_;
    mutable std::once_flag warned_;
    mutable Cache<TileKey, Decoded, TileKeyHash> cache_;
};

/// Where the posts of a Coverage lie along one side of a tile, in the tile's cells.
using CoveragePlaces = std::array<double, coverage_side>;

/// The tile, with no ground where the nearest post is not measured or where the fill would have a
/// share in the height.
std::shared_ptr<const Tile> with_coverage(std::shared_ptr<const Tile> tile, Coverage coverage,
                                          const CoveragePlaces& columns,
                                          const CoveragePlaces& rows);

}  // namespace cesium_terrain
