#include "core/base/gzip.hpp"

#include <libdeflate.h>

#include <memory>
#include <new>

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

/// The size in the stream's trailer: only a first guess, since the stream may be damaged.
std::size_t declared_size(std::span<const std::uint8_t> bytes) {
    const auto size = bytes.last<4>();
    return size[0] | size[1] << 8 | size[2] << 16 | std::size_t{size[3]} << 24;
}

template <class Coder>
auto checked(Coder* coder, void (*free)(Coder*)) {
    if (coder == nullptr) {
        throw std::bad_alloc();
    }
    return std::unique_ptr<Coder, void (*)(Coder*)>(coder, free);
}

/// Each thread keeps its coders, since they are slow to make.
libdeflate_decompressor* inflater() {
    thread_local const auto own =
        checked(libdeflate_alloc_decompressor(), &libdeflate_free_decompressor);
    return own.get();
}

template <int level>
libdeflate_compressor* deflater() {
    thread_local const auto own =
        checked(libdeflate_alloc_compressor(level), &libdeflate_free_compressor);
    return own.get();
}

}  // namespace

bool has_gzip_header(std::span<const std::uint8_t> bytes) {
    constexpr std::uint8_t deflate_method = 8;
    constexpr std::uint8_t reserved_flags = 0xE0;
    return bytes.size() >= 4 && bytes[0] == 0x1F && bytes[1] == 0x8B &&
           bytes[2] == deflate_method && (bytes[3] & reserved_flags) == 0;
}

std::optional<Bytes> gunzip(std::span<const std::uint8_t> bytes, std::size_t limit_bytes) {
    if (!has_gzip_header(bytes)) {
        return std::nullopt;
    }
    constexpr std::size_t best_ratio = 1032;  // Deflate cannot shrink anything further.
    const std::size_t most = std::min(limit_bytes, best_ratio * bytes.size());
    for (const std::size_t room : {std::min(declared_size(bytes), most), most}) {
        Bytes inflated(room);
        std::size_t size = 0;
        const libdeflate_result result = libdeflate_gzip_decompress(
            inflater(), bytes.data(), bytes.size(), inflated.data(), room, &size);
        if (result == LIBDEFLATE_SUCCESS) {
            inflated.resize(size);
            return inflated;
        }
        if (result != LIBDEFLATE_INSUFFICIENT_SPACE) {
            return std::nullopt;
        }
    }
    throw Error("inflates to more than the ", limit_bytes, " bytes that a tile can have");
}

std::optional<Bytes> inflate(std::span<const std::uint8_t> bytes, std::size_t size) {
    Bytes inflated(size);
    const libdeflate_result result = libdeflate_deflate_decompress(
        inflater(), bytes.data(), bytes.size(), inflated.data(), size, nullptr);
    return result == LIBDEFLATE_SUCCESS ? std::optional(std::move(inflated)) : std::nullopt;
}

Bytes gzip(std::span<const std::uint8_t> bytes) {
    // Heights are noisy: higher levels take twice as long to save a few per cent.
    libdeflate_compressor* const own = deflater<1>();
    Bytes packed(libdeflate_gzip_compress_bound(own, bytes.size()));
    packed.resize(
        libdeflate_gzip_compress(own, bytes.data(), bytes.size(), packed.data(), packed.size()));
    return packed;
}

Bytes zlib_stream(std::span<const std::uint8_t> bytes) {
    libdeflate_compressor* const own = deflater<5>();
    Bytes packed(libdeflate_zlib_compress_bound(own, bytes.size()));
    packed.resize(
        libdeflate_zlib_compress(own, bytes.data(), bytes.size(), packed.data(), packed.size()));
    return packed;
}

std::uint32_t crc32(std::span<const std::uint8_t> bytes) {
    return libdeflate_crc32(0, bytes.data(), bytes.size());
}

}  // namespace cesium_terrain
