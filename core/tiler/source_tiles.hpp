// A tileset that is written again: its files where nothing about them is to change, and otherwise
// samples of its surface.
#pragma once

#include "core/terrain/surface.hpp"
#include "core/tiler/retiling.hpp"
#include "core/tiler/tile_encoder.hpp"

namespace cesium_terrain {

/// A tileset, or a window of one.
struct SourceTileset {
    const Surface& surface;  ///< It outlives whatever reads it.
    int level = 0;           ///< The deepest that is read.
    Extent extent;           ///< Between the outermost posts.
    std::optional<Extent> window;
    bool may_have_water = false;

    /// Moves its heights to the ellipsoid, for posts of a level from the post `first` on. It is
    /// empty if they are above the ellipsoid already.
    std::function<void(int level, Vec2 first, GridView<float> heights_m)> to_ellipsoid;

    /// How much may be done to a file that is kept.
    enum class Care {
        mend,        ///< It is checked, and what would hide it in Cesium is put right.
        drop_lists,  ///< Only its list of the tiles below it goes. The window does not cut it.
        none         ///< It is not looked into. The window does not cut it.
    };
    Care care = Care::mend;
    bool keeps_gzip = false;  ///< Whatever the settings say, for the files that are kept.
};

class SourceTiles {
public:
    /// `settings` outlive this, and get the tileset's water if they have none.
    SourceTiles(const SourceTileset& source, TileSettings& settings);

    const Retiling& retiling() const { return retiling_; }
    LonLatBox bounds() const { return retiling_.degrees_of(source_.extent); }

    /// False for a tile that is listed, and turns out to be absent with all below it.
    bool has(const TileKey& key) const;

    /// The old file, if there is one and it may be kept.
    std::optional<EncodedTile> kept(const TileKey& key, std::uint8_t child_mask) const;

    /// A square of `side` posts of a level. Those that have no real data are outside, though they
    /// have the height of the old fill. With `holds_edges`, the ones beside real data are held.
    Posts posts(int level, Vec2 first, int side, bool holds_edges = false) const;

    /// The heights of its real data in a window of posts.
    PostGrid measured_m(int level, const SampleWindow& window) const;

private:
    std::optional<Bytes> stored_file(const TileKey& key) const;
    bool has_stored_normals() const;
    PostGrid heights_on(const Surface& surface, const Lattice& lattice, int level) const;
    Bytes water_of(const TileKey& key) const;

    SourceTileset source_;
    const TileSettings& settings_;
    const Surface& surface_ = source_.surface;
    Surface filled_;  ///< As Cesium sees it, with heights where it has no real data.
    Retiling retiling_;
    bool keeps_files_ = false;
};

}  // namespace cesium_terrain
