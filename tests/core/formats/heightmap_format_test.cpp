#include "core/formats/heightmap_format.hpp"

#include <libdeflate.h>

#include <random>

#include "tests/core/checks.hpp"

using namespace cesium_terrain;

namespace {

Bytes noisy_tile() {
    std::mt19937 random(2);
    Bytes bytes(8452);
    for (std::uint8_t& byte : bytes) {
        byte = std::uint8_t(random() | 0x10);
    }
    return bytes;
}

Bytes gzipped(const Bytes& bytes, int level) {
    libdeflate_compressor* compressor = libdeflate_alloc_compressor(level);
    Bytes packed(bytes.size() + 1000);
    packed.resize(libdeflate_gzip_compress(compressor, bytes.data(), bytes.size(), packed.data(),
                                           packed.size()));
    libdeflate_free_compressor(compressor);
    return packed;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(heightmap_format)

BOOST_AUTO_TEST_CASE(splits_cells_from_south_west_to_north_east) {
    // North-west 10, north-east 20, south-west 40, south-east 80.
    const HeightmapFormat format{.width = 2, .height = 2, .scale = {1, 0}};
    const auto tile = decode_heightmap(Bytes{10, 0, 20, 0, 40, 0, 80, 0}, format);
    BOOST_TEST(tile->height_m(0.5, 0.5) == 30);
    BOOST_TEST(tile->height_m(0.75, 0.75) == 55);
    BOOST_TEST(tile->height_m(0.25, 0.25) == 20);
    BOOST_TEST(tile->height_m(1, 1) == 80);
}

BOOST_AUTO_TEST_CASE(swaps_the_bytes_of_a_lone_big_endian_element) {
    const HeightmapFormat format{.width = 2,
                                 .height = 2,
                                 .scale = {1, 0},
                                 .element_type = ElementType::int16,
                                 .big_endian = true};
    BOOST_TEST(decode_heightmap(Bytes{0xFF, 0xFE, 0, 0, 0, 0, 0, 0}, format)->height_m(0, 0) == -2);
}

BOOST_AUTO_TEST_CASE(reads_a_raw_tile_that_begins_like_gzip) {
    Bytes bytes(8452);
    bytes[0] = 0x1F;
    bytes[1] = 0x8B;
    for (const std::uint8_t third : {0x08, 0x20}) {
        bytes[2] = third;
        BOOST_TEST(decode_heightmap(bytes, {})->height_m(0, 0) == 6123,
                   boost::test_tools::tolerance(1e-12));
    }
}

BOOST_AUTO_TEST_CASE(refuses_every_truncation) {
    const Bytes raw = noisy_tile();
    for (const int level : {0, 6}) {
        const Bytes packed = gzipped(raw, level);
        BOOST_TEST(decode_heightmap(packed, {})->height_m(7, 9) ==
                   decode_heightmap(raw, {})->height_m(7, 9));
        for (std::size_t size = 0; size < packed.size(); ++size) {
            BOOST_REQUIRE_THROW(decode_heightmap(std::span(packed).first(size), {}), Error);
        }
    }
    for (std::size_t size = 0; size < 8450; ++size) {
        BOOST_REQUIRE_THROW(decode_heightmap(std::span(raw).first(size), {}), Error);
    }
}

BOOST_AUTO_TEST_SUITE_END()
