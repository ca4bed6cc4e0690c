// The posts of a square of tiles that is being written, and operations on that square alone.
#pragma once

#include <array>
#include <vector>

#include "core/formats/codec.hpp"
#include "core/formats/post_kind.hpp"

namespace cesium_terrain {

/// Heights in metres on the posts of a square of tiles, rows from the north. NaN is nodata.
using PostGrid = Grid<float>;

static_assert(tile_posts == coverage_side);

/// The outermost posts of a square, which it shares with its neighbours.
struct Border {
    enum Side { west, north, east, south };
    static constexpr std::array sides = {west, north, east, south};

    static Side opposite(Side side) { return sides[(side + 2) % 4]; }
    static bool is_vertical(Side side) { return side == west || side == east; }

    /// One step out of the square through that side.
    static glm::ivec2 outward(Side side) {
        return {int(side == east) - int(side == west), int(side == south) - int(side == north)};
    }

    /// The tile past that side, on a level whose `columns` go around the globe. Past a pole, its
    /// row is off the map.
    static TileKey neighbour(const TileKey& key, Side side, std::int64_t columns) {
        return {key.level, (key.x + outward(side).x + columns) % columns, key.y + outward(side).y};
    }

    /// The side's `index`-th post from the north or the west, where posts count up to `last`.
    static glm::ivec2 post(Side side, int index, int last) {
        const int across = side == west || side == north ? 0 : last;
        return is_vertical(side) ? glm::ivec2(across, index) : glm::ivec2(index, across);
    }
};

/// Heights, and where each came from. Only a post that is outside may be NaN.
struct Posts {
    PostGrid heights_m;
    Coverage kinds;
    /// The deepest level of the source that each post is from, or no_depth.
    Grid<std::int8_t> depths;

    static constexpr int no_depth = -1;

    /// Those with a height are measured, and the others outside.
    static Posts from(PostGrid heights_m, int depth = no_depth);

    /// A square of so many posts a side, all outside.
    static Posts outside(int side);

    /// Copies a square of `side` posts from `first` to the place `at` in `other`.
    void copy_to(glm::ivec2 first, int side, Posts& other, glm::ivec2 at) const;

    /// The posts of the tile that begins at `first`.
    Posts tile_at(glm::ivec2 first) const;

    /// The next coarser level: every second post, after a centred 1-2-1 filter. Posts on the border
    /// are filtered only along it, so two squares that share a side still do afterwards.
    Posts halved() const;

    /// Gives each outside post that is beside a measured one the height of such neighbours, so
    /// that the fall to the fill begins past the source's edge. The border is left alone.
    void hold_edges();
};

bool has_any_height(GridView<const float> posts);
bool has_any(GridView<const PostKind> kinds, PostKind kind);

/// The slope at a post from the steps before and after it: their harmonic mean, as van Leer limits
/// slopes. At the foot of a cliff it is that of the level ground, whose large triangles would
/// otherwise be lit like the cliff.
inline float slope_between(float before_m, float after_m) {
    const float product = before_m * after_m;
    return product > 0 ? 2 * product / (before_m + after_m) : 0;
}

/// For each side of a square, the metres gained per post across it, towards the east or the south.
using BorderSlopes = std::array<std::vector<float>, 4>;

/// The slopes at every `step`-th post of a side, from the posts that lie `step` on each side of it.
/// The side runs along the middle of `strip`, so both squares that share it get equal slopes.
std::vector<float> slopes_across(Border::Side side, GridView<const float> strip, int step);

/// The slopes across the border of the square that lies one post inside `wider`.
BorderSlopes slopes_inside(GridView<const float> wider);

}  // namespace cesium_terrain
