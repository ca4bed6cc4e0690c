// Reads heightmap-1.0 files, and those of Cesium's other height structures.
#pragma once

#include "core/formats/heightmap_tile.hpp"

namespace cesium_terrain {

enum class ElementType { uint8, int8, uint16, int16, uint32, int32, float32, float64 };

/// Cesium's general height structure. The defaults are heightmap-1.0.
struct HeightmapFormat {
    int width = 65;   ///< Posts across a tile.
    int height = 65;  ///< Posts down a tile.
    HeightScale scale;
    ElementType element_type = ElementType::uint16;
    int elements_per_height = 1;
    double element_multiplier = 256;
    int stride = 1;  ///< Elements from one height to the next.

    /// The most significant part comes first: of a height's elements if it has several, as with
    /// Cesium's isBigEndian, and otherwise of its one element's bytes.
    bool big_endian = false;

    /// The size of the heights alone.
    std::size_t post_bytes() const;

    /// The size with a child mask and a whole water mask.
    std::size_t largest_tile_bytes() const;
};

/// Decodes a tile's file, gzipped or raw. Throws an Error that says what is wrong with it.
std::shared_ptr<const Tile> decode_heightmap(ByteSpan file, const HeightmapFormat& format);

}  // namespace cesium_terrain
