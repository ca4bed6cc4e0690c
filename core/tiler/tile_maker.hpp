// Where a write's tiles come from: a mosaic of DEMs, or another tileset.
#pragma once

#include "core/base/context.hpp"
#include "core/tiler/mosaic_source.hpp"
#include "core/tiler/source_tiles.hpp"

namespace cesium_terrain {

/// What the levels above need to know of a subtree.
struct SubtreeTop {
    Posts posts = Posts::outside(tile_posts);
    bool has_tile = false;
};

/// Makes a tileset in independent parts. A part gives the same bytes on any thread and in any run,
/// so threads, resuming, shards and updates are one mechanism.
class TileMaker {
public:
    /// What is kept of a finished part.
    struct Summary {
        std::uint32_t source_checksum = 0;
        SubtreeTop top;
        bool has_voids = false;  ///< Whether those are bridged may depend on sources far away.
    };

    /// What make_top() asks of its caller, on the caller's own thread.
    struct TopWork {
        std::function<SubtreeTop(const TileKey&)> top_of;  ///< For every part, perhaps twice.
        /// Whether to leave a tile out, since it was last made from what has this checksum.
        std::function<bool(const TileKey&, std::uint32_t)> is_unchanged;
        EmitTile emit;
    };

    explicit TileMaker(TileSettings settings) : settings_(std::move(settings)) {}
    virtual ~TileMaker() = default;

    const TileSettings& settings() const { return settings_; }

    /// West is greater than east if the source crosses the antimeridian.
    const LonLatBox& bounds() const { return bounds_; }

    /// A part's tiles are at or under its key, within coverage_depth.
    const std::vector<TileKey>& parts() const { return parts_; }

    /// A checksum of a small piece of the source, which tells most other sources from it.
    virtual std::uint32_t fingerprint() const = 0;

    virtual Summary make_part(const TileKey& part, const EmitTile& emit) const = 0;

    /// The checksum that make_part() would give.
    virtual std::uint32_t source_checksum(const TileKey& part) const = 0;

    /// Stands for the files that the part is made from, without reading them. While it stays the
    /// same so does the part, but for its voids. It is 0 if that cannot be told.
    virtual std::uint32_t stamp_of(const TileKey& /*part*/) const { return 0; }

    /// Emits the tiles that belong to no part.
    virtual void make_top(const TopWork& work) const = 0;

protected:
    /// Row by row, as rasters are stored.
    void sort_parts() {
        std::ranges::sort(parts_, {}, [](const TileKey& key) {
            return std::pair(key.y << (max_level - key.level), key.x << (max_level - key.level));
        });
    }

    TileSettings settings_;
    LonLatBox bounds_;
    std::vector<TileKey> parts_;
};

/// Each place is as deep as its own source. Deeper sources lie on top, and then later ones. A
/// `base` lies under all that are as deep as its own tiles.
std::unique_ptr<TileMaker> tile_mosaic(const std::vector<const MosaicSource*>& sources,
                                       const std::optional<SourceTileset>& base,
                                       TileSettings settings, const Context& context);

/// As tile_mosaic(), which calls it for RGB terrain. The sources' levels count the extra_levels().
std::unique_ptr<TileMaker> tile_as_rgb(const std::vector<const MosaicSource*>& sources,
                                       TileSettings settings, const Context& context);

/// Tiles that are as deep as the source's at each place.
std::unique_ptr<TileMaker> copy_tileset(const SourceTileset& source, TileSettings settings);

}  // namespace cesium_terrain
