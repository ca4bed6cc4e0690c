// What a tile is written from, and with which settings.
#pragma once

#include <bit>
#include <functional>

#include "core/base/error.hpp"
#include "core/tiler/post_grid.hpp"

namespace cesium_terrain {

/// Down to this level, the numbers of posts stay within an int.
inline constexpr int deepest_written_level = 23;

/// How a tileset's tiles are to be written.
struct TileSettings {
    Tiling tiling;
    const Codec* codec = &heightmap_codec;
    int deepest_level = 0;
    /// The height of all nodata, above the source's datum. Without it, voids are bridged and the
    /// outside is at 0.
    std::optional<float> fill_m;
    bool gzip = false;
    bool normals = false;
    std::optional<double> max_error_m;
    int feather_posts = 24;  ///< How far inside its edge a source has its full weight.
    /// Whether tiles are compared with their sources' pixels.
    bool measures_errors = false;

    /// Gives a tile's water mask, as one byte or a whole grid. It is empty if there is no water.
    std::function<Bytes(const TileKey&)> water_mask;

    /// How high the source's datum lies above the ellipsoid, on so many posts a side from a tile's
    /// north-west corner. It is empty where the two are the same.
    std::function<Grid<double>(const TileKey&, int)> datum_heights_m;

    /// That datum's code, if it has one and no source is above the ellipsoid.
    std::optional<int> sea_level_epsg;

    RgbFormat rgb;

    TileFormat format() const { return {.codec = codec, .rgb = rgb}; }

    /// Sources are sampled as if for tiles of tile_cells. A larger tile has the samples of so many
    /// levels further down.
    int extra_levels() const {
        return codec->is_rgb ? std::countr_zero(unsigned(rgb.side / tile_cells)) : 0;
    }
};

/// A source's own pixel: columns and rows of posts from a tile's north-west corner, and metres.
using SourcePixel = glm::vec3;

/// Pixels that are within so many cells of a tile's border also shape that border, on both sides.
inline constexpr float border_reach = 1.0F / 16;

struct TileDraft {
    TileKey key;
    Posts posts;
    std::uint8_t child_mask = 0;
    std::optional<BorderSlopes> slopes;  ///< Meshes get normals if these are given.

    /// The pixels of the sources that end on this level, out to border_reach around the tile.
    std::vector<SourcePixel> pixels;

    /// A mesh also has pixels of sources that end a little higher up. This marks the posts that
    /// those stand in for, and is empty if there are none.
    Grid<std::uint8_t> is_under_pixel;

    /// The relief that sets a mesh's default error, if it is not the tile's own. A side that is
    /// not shared with a tile of the same relief goes by its own posts, as its neighbour does.
    std::optional<float> relief_m;
    std::array<bool, 4> shares_relief{};

    /// For each side, whether the tiles that meet there may go deeper.
    std::array<bool, 4> is_near_deeper{};

    /// Sets a relief that all of this level's tiles under `root` have.
    void set_relief(float shared_m, const TileKey& root) {
        relief_m = shared_m;
        for (const Border::Side side : Border::sides) {
            const int up = key.level - root.level;
            const glm::ivec2 step = Border::outward(side);
            shares_relief[side] =
                (key.x + step.x) >> up == root.x && (key.y + step.y) >> up == root.y;
        }
    }
};

/// How far written tiles are from their sources' pixels.
struct ErrorSums {
    double worst_m = 0;
    double squares_m2 = 0;
    std::int64_t count = 0;

    void add(double error_m) { add({std::abs(error_m), error_m * error_m, 1}); }
    void add(const ErrorSums& more) {
        *this = {std::max(worst_m, more.worst_m), squares_m2 + more.squares_m2, count + more.count};
    }
    double rms_m() const {
        return std::sqrt(squares_m2 / double(std::max<std::int64_t>(count, 1)));
    }
};

}  // namespace cesium_terrain
