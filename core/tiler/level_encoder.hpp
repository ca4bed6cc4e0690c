// Turns the posts of a square of tiles on one level into the tiles' files.
#pragma once

#include <functional>

#include "core/base/error.hpp"
#include "core/tiler/simplify.hpp"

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

    /// Gives a tile's water mask, as one byte or a whole grid. It is empty if there is no water.
    std::function<Bytes(const TileKey&)> water_mask;

    /// How high the source's datum lies above the ellipsoid, on so many posts a side from a tile's
    /// north-west corner. It is empty where the two are the same.
    std::function<Grid<double>(const TileKey&, int)> datum_heights_m;

    /// Moves the source's heights to the ellipsoid, for posts of a level from the post `first` on.
    /// It is empty if they are above the ellipsoid already.
    std::function<void(int level, Vec2 first, GridView<float> heights_m)> to_ellipsoid;
};

struct EncodedTile {
    TileKey key;
    Bytes file;
    std::optional<Coverage> coverage;  ///< Nothing if all its posts are measured.
    bool has_water = false;
};

using EmitTile = std::function<void(EncodedTile)>;

/// Thrown for a height that the format cannot hold. Running again would not help.
struct HeightOutOfRange : Error {
    using Error::Error;
};

class LevelEncoder {
public:
    /// `first` is the square's north-west tile, and `posts` outlives the encoder. Meshes get
    /// normals if `slopes` are given. `levels_below` counts down to the deepest tiles there.
    LevelEncoder(const TileSettings& settings, const TileKey& first, const Posts& posts,
                 std::optional<BorderSlopes> slopes, int levels_below);

    EncodedTile encode(const TileKey& key, std::uint8_t child_mask) const;

private:
    void fill_outside();
    void simplify(const PostGrid& given, int levels_below);
    TileMesh mesh_at(glm::ivec2 first_post) const;
    std::optional<Coverage> coverage_at(glm::ivec2 first_post) const;
    [[noreturn]] void refuse(glm::ivec2 post, const std::string& cause) const;
    [[noreturn]] void refuse_range(glm::ivec2 first_post) const;

    const TileSettings& settings_;
    TileKey first_;
    PostGrid posts_;  ///< With the fill in place of nodata.
    const Coverage& kinds_;
    std::optional<BorderSlopes> slopes_;
    bool has_fill_;
    std::optional<Simplification> simplification_;
};

}  // namespace cesium_terrain
