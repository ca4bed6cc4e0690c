#include <boost/test/unit_test.hpp>

#include <map>
#include <random>
#include <sstream>

#include "core/formats/pmtiles_writer.hpp"
#include "core/stores/pmtiles_archive.hpp"

using namespace cesium_terrain;

BOOST_AUTO_TEST_SUITE(pmtiles)

BOOST_AUTO_TEST_CASE(ids_are_those_of_the_specification) {
    const std::map<std::uint64_t, TileKey> known = {{0, {0, 0, 0}},
                                                    {1, {1, 0, 0}},
                                                    {2, {1, 0, 1}},
                                                    {3, {1, 1, 1}},
                                                    {4, {1, 1, 0}},
                                                    {5, {2, 0, 0}},
                                                    {19'078'479, {12, 3423, 1763}}};
    for (const auto& [id, key] : known) {
        BOOST_TEST(pmtiles_id(key) == id);
        BOOST_TEST((pmtiles_key(id) == key));
    }
    BOOST_TEST(pmtiles_id(pmtiles_key(pmtiles_id_limit - 1)) == pmtiles_id_limit - 1);
}

BOOST_AUTO_TEST_CASE(an_archive_with_leaves_gives_back_its_tiles_and_stores_equal_ones_once) {
    std::mt19937 random(1);
    std::map<TileKey, Bytes> tiles;
    while (tiles.size() < 40'000) {
        const TileKey key{8, std::int64_t(random() % 256), std::int64_t(random() % 256)};
        tiles[key] = Bytes(1 + random() % 5, std::uint8_t(random() % 3));
    }
    std::stringstream scratch;
    std::stringstream out;
    PmtilesWriter writer(scratch);
    for (const auto& [key, file] : tiles) {
        writer.add(key, file);
    }
    writer.finish({}, "{}", out);
    const std::string file = out.str();
    const PmtilesArchive archive("test", [&file]() -> RangeReader {
        return [&file](std::uint64_t offset, std::size_t size) {
            const std::string part = file.substr(offset, size);
            return Bytes(part.begin(), part.end());
        };
    });

    const PmtilesHeader& header = archive.header();
    BOOST_TEST(header.leaves.size > 0);
    BOOST_TEST(header.root.offset + header.root.size <= PmtilesHeader::first_request);
    BOOST_TEST(header.contents == 5 * 3);
    BOOST_TEST(header.tiles.size == (1 + 2 + 3 + 4 + 5) * 3);
    BOOST_TEST(header.entries < header.addressed_tiles);
    BOOST_TEST(archive.metadata() == "{}");
    std::map<TileKey, Bytes> found;
    for (const TileKey& key : archive.all_tiles()) {
        found[key] = archive.read(key, 5).value();
    }
    BOOST_TEST((found == tiles));
    for (std::int64_t x = 0; x < 256; ++x) {
        BOOST_TEST(archive.read({8, x, 9}, 5).has_value() == tiles.contains({8, x, 9}));
    }
}

BOOST_AUTO_TEST_SUITE_END()
