// Gzip and deflate, through libdeflate.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace cesium_terrain {

using Bytes = std::vector<std::uint8_t>;

/// Whether the bytes begin as a gzip stream does. Raw data can too, by chance.
bool has_gzip_header(std::span<const std::uint8_t> bytes);

/// The inflated bytes, or nothing if the stream is damaged. Throws if they exceed `limit_bytes`.
std::optional<Bytes> gunzip(std::span<const std::uint8_t> bytes, std::size_t limit_bytes);

/// A bare deflate stream, as in a zip file; nothing unless it gives exactly `size` bytes.
std::optional<Bytes> inflate(std::span<const std::uint8_t> bytes, std::size_t size);

/// The same bytes on every run: no time stamp goes into the header.
Bytes gzip(std::span<const std::uint8_t> bytes);

/// For the filtered rows of a PNG file.
Bytes zlib_stream(std::span<const std::uint8_t> bytes);

std::uint32_t crc32(std::span<const std::uint8_t> bytes);

}  // namespace cesium_terrain
