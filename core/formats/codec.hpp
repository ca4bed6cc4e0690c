// The tile codec seam. A codec is one format of a tile's file. To add one, define its Codec in a
// file of its own, declare it below, and give it a row in codec.cpp.
//
// A codec promises that its functions are safe on any thread, and that:
// - recognise() never throws, and claims no file of another codec;
// - decode() takes any bytes, and gives a tile or throws an Error that says what is wrong;
// - encode() gives the same bytes for the same content on every run, and decode() gives their
//   heights back to within half of step_m().
#pragma once

#include <limits>
#include <vector>

#include "core/formats/heightmap_format.hpp"
#include "core/formats/picture.hpp"
#include "core/geo/geometry.hpp"
#include "core/geo/tiling.hpp"

namespace cesium_terrain {

/// The size of the tiles that are written.
inline constexpr int tile_cells = 64;
inline constexpr int tile_posts = tile_cells + 1;

/// A mesh's coordinates run from 0 to this.
inline constexpr int mesh_scale = 32767;

struct MeshVertex {
    int u = 0;  ///< From the west.
    int v = 0;  ///< From the south, even in latitude.
    float height_m = 0;
};

/// In plan. Positive if the three run counter-clockwise.
inline int twice_area(const MeshVertex& a, const MeshVertex& b, const MeshVertex& c) {
    return (b.u - a.u) * (c.v - a.v) - (b.v - a.v) * (c.u - a.u);
}

/// Triangles that cover a tile.
struct TileMesh {
    std::vector<MeshVertex> vertices;    ///< In the order of their first use.
    std::vector<std::uint32_t> indices;  ///< Counter-clockwise, seen from above.
    /// For normals: the metres gained per post towards the east and the south, at each vertex.
    std::vector<glm::vec2> slopes;
};

inline constexpr int longest_rgb_side = 2048;

/// How tiles of RGB terrain are stored.
struct RgbFormat {
    PictureType picture = PictureType::png;
    int side = 512;  ///< In pixels.
    /// Written heights are rounded to the coarsest step up to this that zeroes their last bits.
    double step_m = 0;
};

/// What goes into one tile's file.
struct TileContent {
    Tiling tiling;
    TileKey key;
    GridView<const float> heights_m;  ///< Its posts or pixels, rows from the north, without NaN.
    TileMasks masks;
    TileMesh mesh;  ///< Empty unless the codec is a mesh's.
    RgbFormat rgb;
};

struct TileFormat;

struct Codec {
    /// In messages, in a dataset's metadata, and in the layer.json that is written.
    const char* name = "";
    /// The writer's FORMAT. It is null, as are encode and mend, if the format is only read.
    const char* keyword = nullptr;
    /// The "format" in a layer.json, where a final x stands for any version. It is null if no
    /// layer.json describes such tiles, so that nothing lists them or limits their levels.
    const char* manifest_format = nullptr;
    /// A layer.json whose "format" holds this is terrain, though perhaps of an unknown version.
    const char* manifest_stem = nullptr;

    /// Whether a tile is a quantized mesh, with its extensions, and not a grid of posts.
    bool is_mesh = false;
    /// Whether each tile has a child mask and a water mask, which no manifest declares.
    bool has_masks = false;
    /// Whether heights are above sea level, and not above the ellipsoid.
    bool is_above_sea_level = false;
    /// Whether a tile is a picture, with a height at each pixel's centre and no shared edges. Then
    /// a TileJSON's "encoding" has the codec's name, and nothing in a file tells it.
    bool is_rgb = false;

    float lowest_m = std::numeric_limits<float>::lowest();
    float highest_m = std::numeric_limits<float>::max();
    double fixed_step_m = 0;
    double step_per_range = 0;

    bool (*recognise)(ByteSpan file) = nullptr;
    /// No file is larger than this.
    std::size_t (*limit_bytes)(const TileFormat& format) = nullptr;
    std::shared_ptr<const Tile> (*decode)(ByteSpan file, const TileFormat& format) = nullptr;
    /// The file before any gzip, or nothing if a height is outside lowest_m to highest_m.
    std::optional<Bytes> (*encode)(const TileContent& content) = nullptr;
    /// Makes another producer's sound, inflated file fit for our tileset, with the same heights.
    /// `place` has a tiling, a key and a child mask.
    Bytes (*mend)(Bytes file, const TileContent& place) = nullptr;

    /// How far apart the stored heights are, in a tile whose own span `range_m`.
    double step_m(double range_m) const { return fixed_step_m + step_per_range * range_m; }
};

extern const Codec heightmap_codec;
extern const Codec mesh_codec;
extern const Codec lerc_codec;
extern const Codec mapbox_codec;
extern const Codec terrarium_codec;
extern const Codec gsi_codec;

/// Stands for pictures until their encoding is known. It is in no table, and decodes nothing.
extern const Codec unknown_rgb_codec;

/// Unfinished writes record a codec's place in this table, so new rows go at its end.
const std::vector<const Codec*>& codecs();

/// The codec that recognises the file, or null.
const Codec* codec_of(ByteSpan file);

/// The RGB codec that metadata calls so, or else unknown_rgb_codec.
const Codec* rgb_codec_named(std::string_view encoding);

/// How one tileset's files are to be read.
struct TileFormat {
    const Codec* codec = &heightmap_codec;
    HeightmapFormat heightmap;         ///< Its width, height and scale hold for any grid of posts.
    std::optional<float> lerc_nodata;  ///< A stored value that is no height.
    RgbFormat rgb;

    const char* name() const { return codec->name; }
    int cells_across() const;
    int cells_down() const;
    std::size_t limit_bytes() const { return codec->limit_bytes(*this); }

    /// About how much memory a decoded tile takes.
    std::size_t typical_bytes() const;

    std::shared_ptr<const Tile> decode(ByteSpan file) const { return codec->decode(file, *this); }
};

}  // namespace cesium_terrain
