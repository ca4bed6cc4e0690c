#pragma once

#include <functional>
#include <optional>

#include "core/error.hpp"
#include "core/terrain/tile_format.hpp"
#include "core/terrain/tiling.hpp"
#include "core/writer/simplify.hpp"

namespace cesium_terrain {

/// What a tileset's tiles are to be like.
struct TileRecipe {
    Tiling tiling;
    Encoding encoding = Encoding::heightmap;
    int deepest_level = 0;
    float fill_m = 0;  ///< For nodata.
    bool gzip = false;
    bool normals = false;
    std::optional<double> max_error_m;

    /// A tile's water mask: one byte, or all. May be empty.
    std::function<Bytes(const TileKey&)> water_mask;
};

/// A height that the format cannot hold. No later run will get past it.
struct HeightOutOfRange : Error {
    using Error::Error;
};

/// Encodes the tiles of one level from the posts of a square of them.
class LevelEncoder {
public:
    /// `first` is the square's north-west tile.
    LevelEncoder(const TileRecipe& recipe, const TileKey& first, const PostGrid& posts);

    /// The tile's file.
    Bytes encode(const TileKey& key, std::uint8_t child_mask) const;

private:
    void simplify(const PostGrid& given, bool has_gaps);
    Bytes encode_heightmap(const TileKey& key, glm::ivec2 first_post) const;

    const TileRecipe& recipe_;
    TileKey first_;
    PostGrid posts_;  ///< With the fill in place of nodata.
    std::optional<Simplification> simplification_;
};

}  // namespace cesium_terrain
