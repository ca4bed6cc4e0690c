// Where a write's tiles come from: a height field, or another tileset.
#pragma once

#include "core/base/context.hpp"
#include "core/terrain/height_field.hpp"
#include "core/terrain/surface.hpp"
#include "core/tiler/pyramid.hpp"

namespace cesium_terrain {

/// Makes a tileset in independent parts. A part gives the same bytes on any thread and in any run.
class TileMaker {
public:
    /// What is kept of a finished part.
    struct Summary {
        std::uint32_t source_checksum = 0;
        SubtreeTop top;
    };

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

    /// Emits the tiles that belong to no part. It asks `top_of` about every part.
    virtual void make_top(const std::function<SubtreeTop(const TileKey&)>& top_of,
                          const EmitTile& emit) const = 0;

protected:
    /// Throws if so many parts would make more tiles than can be written.
    static void check_part_count(double parts) {
        constexpr std::int64_t most = 1 << 22;
        if (parts > most) {
            throw Error("would make about ", std::int64_t(parts * 85 / 1e6),
                        " million tiles, past the limit of ", most * 85 / 1'000'000,
                        " million; lower MAXZOOM or narrow the source");
        }
    }

    TileSettings settings_;
    LonLatBox bounds_;
    std::vector<TileKey> parts_;
};

/// Tiles of one depth from a field that lies within `bounds`. The field's coordinates are the posts
/// of the deepest level, counted from the tiling's north-west corner.
std::unique_ptr<TileMaker> tile_field(std::unique_ptr<const HeightField> field,
                                      const LonLatBox& bounds, TileSettings settings,
                                      const Context& context);

/// A tileset, or a window of one, that is to be written again.
struct SourceTileset {
    const Surface& surface;  ///< It outlives the maker.
    int level = 0;           ///< The deepest that is read.
    Extent extent;           ///< Between the outermost posts.
    std::optional<Extent> window;
    bool may_have_water = false;
};

/// Tiles that are as deep as the source's at each place.
std::unique_ptr<TileMaker> copy_tileset(const SourceTileset& source, TileSettings settings);

}  // namespace cesium_terrain
