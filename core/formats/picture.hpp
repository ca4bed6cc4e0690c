// PNG and WebP files as grids of colours, with no colour management: the bytes are numbers here.
#pragma once

#include <array>

#include "core/formats/tile.hpp"

namespace cesium_terrain {

enum class PictureType { png, webp, jpeg };

/// Red, green, blue and alpha.
using PicturePixel = std::array<std::uint8_t, 4>;

/// By a file's first bytes.
std::optional<PictureType> picture_type_of(ByteSpan file);

/// As in a file's name, without the dot.
const char* extension_of(PictureType type);

/// Throws if the file is damaged, if it is lossy, or if a side is longer than `longest_side`.
Grid<PicturePixel> decode_lossless(ByteSpan file, int longest_side);

/// The file has no alpha. `type` is PNG or WebP.
Bytes encode_lossless(const Grid<PicturePixel>& pixels, PictureType type);

}  // namespace cesium_terrain
