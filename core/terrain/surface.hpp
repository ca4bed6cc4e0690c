// A tileset as one surface. Its height at a position is that of one triangle, in the deepest tile
// that touches the position. Safe to use from several threads.
#pragma once

#include <algorithm>
#include <memory>

#include "core/base/cache.hpp"
#include "core/base/workers.hpp"
#include "core/formats/codec.hpp"
#include "core/geo/tiling.hpp"
#include "core/stores/tile_source.hpp"
#include "core/terrain/availability.hpp"
#include "core/terrain/scattered_reads.hpp"

namespace cesium_terrain {

/// A Position that is within this distance of a post or a border, a few roundings, is on it.
inline constexpr double position_tolerance = 0x1p-49;

/// Whether one coordinate of a Position lies on a map of that many root tiles. NaN does not.
constexpr bool is_within(double place, double root_tiles) {
    return place >= -position_tolerance && place <= root_tiles + position_tolerance;
}

/// Which columns or rows of tiles a place touches on one level.
struct TouchedTiles {
    std::int64_t own = 0;    ///< The one that Cesium would ask.
    std::int64_t other = 0;  ///< The one across the border if the place is on one; else `own`.

    /// `place` is one coordinate of a Position, and `count` the level's columns or rows.
    static TouchedTiles at(double place, int level, std::int64_t count) {
        const double tiles = tiles_per_root(level);
        const auto index = [&](double nudge) {
            return std::clamp<std::int64_t>(std::int64_t((place + nudge) * tiles), 0, count - 1);
        };
        const std::int64_t own = index(0);
        const std::int64_t before = index(-position_tolerance);
        return {own, before != own ? before : index(position_tolerance)};
    }

    bool on_border() const { return own != other; }
    bool operator==(const TouchedTiles&) const = default;
};

/// A tile and its place. Without a tile, there is no terrain.
struct PlacedTile {
    TileKey key{.level = -1};
    std::shared_ptr<const Tile> tile;
};

/// Where the rows of a Web Mercator heightmap lie.
enum class MercatorRows {
    as_drawn,         ///< Evenly in Mercator y, as Cesium draws them.
    even_in_latitude  ///< As Cesium's sampleTerrain assumes, and as in every mesh.
};

class Surface {
public:
    struct Options {
        TileFormat format;
        MercatorRows mercator_rows = MercatorRows::as_drawn;
        bool shows_fill = false;  ///< As Cesium does, where the writer had no data.
        std::size_t cache_bytes = std::size_t{64} << 20;
        CacheBound cache_bound = CacheBound::shared;
        int threads = 0;                ///< 0 means every core.
        bool waits_on_network = false;  ///< Then `threads` may be more than the cores.
    };

    Surface(Tiling tiling, Availability availability, std::unique_ptr<const TileSource> source,
            const Options& options);

    const Tiling& tiling() const { return tiling_; }
    const Availability& availability() const { return availability_; }
    const TileSource& source() const { return *source_; }
    const Options& options() const { return options_; }
    const Workers& workers() const { return workers_; }

    int cells_across() const { return cells_across_; }
    int cells_down() const { return cells_down_; }

    bool is_on_map(Position position) const {
        return is_within(position.east, double(tiling_.columns(0))) && is_within(position.south, 1);
    }

    /// The tile with this key, or null if it is absent. Throws if it is damaged.
    std::shared_ptr<const Tile> tile(const TileKey& key) const;

    /// Whether the tile is listed, and neither in the cache nor on its way there.
    bool must_load(const TileKey& key) const {
        return !cache_.contains(key) && availability_.contains(key);
    }
    /// Call it before a point or a small window waits for so many tiles, `key` among them. Once
    /// such reads have waited long enough, the area around them is loaded in the background.
    void note_small_read(const TileKey& key, int tiles) const;
    /// Forgets the tiles that were used longest ago.
    void shrink_cache_to(std::size_t bytes) const { cache_.shrink_to(bytes); }

    /// The deepest tile, down to `level`, among those touched. Cesium's choice wins a tie.
    PlacedTile deepest_touched(TouchedTiles column, TouchedTiles row, int level) const;
    PlacedTile tile_at(Position position, int level) const;

    /// A Position's coordinates in the cells of a tile that touches it.
    double column_in(const TileKey& key, double east) const;
    double row_in(const TileKey& key, double south) const;

    /// NaN where there is no terrain.
    double height_m(Position position, int level) const;
    /// The same on a tile that all the positions touch.
    void heights_m(const PlacedTile& placed, std::span<const Position> positions,
                   double* found_m) const;

private:
    std::shared_ptr<const Tile> load(const TileKey& key) const;

    Tiling tiling_;
    Availability availability_;
    std::unique_ptr<const TileSource> source_;
    Options options_;
    int cells_across_ = options_.format.cells_across();
    int cells_down_ = options_.format.cells_down();
    mutable Cache<TileKey, Tile, TileKeyHash> cache_;
    Workers workers_;

    mutable std::mutex scatter_mutex_;  ///< Guards the next two.
    mutable ScatteredReads scatter_;
    mutable std::optional<BackgroundJob> scatter_job_;
};

}  // namespace cesium_terrain
