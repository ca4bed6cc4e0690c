#include "core/geo/tile_region.hpp"

#include <algorithm>
#include <random>

#include "tests/core/checks.hpp"

using namespace cesium_terrain;

BOOST_AUTO_TEST_SUITE(tile_region)

BOOST_AUTO_TEST_CASE(agrees_with_testing_every_rectangle) {
    std::mt19937 random(1);
    const auto some_ranges = [&random](unsigned count) {
        std::vector<TileRange> ranges(count);
        for (TileRange& range : ranges) {
            const auto below = [&random](unsigned n) { return std::int64_t(random() % n); };
            range = {below(16), below(16), 0, 0};
            range.x_end = range.x_begin + below(8);
            range.y_end = range.y_begin + below(8);
        }
        return ranges;
    };
    for (unsigned round = 0; round < 500; ++round) {
        const auto ranges = some_ranges(round % 12);
        const auto holes = some_ranges(round % 5);
        const TileRegion region(ranges, holes);
        std::int64_t count = 0;
        for (int i = 0; i < 24 * 24; ++i) {
            const auto holds = [x = i % 24, y = i / 24](const TileRange& r) {
                return x >= r.x_begin && x < r.x_end && y >= r.y_begin && y < r.y_end;
            };
            const bool expected = std::any_of(ranges.begin(), ranges.end(), holds) &&
                                  std::none_of(holes.begin(), holes.end(), holds);
            BOOST_REQUIRE(region.contains(i % 24, i / 24) == expected);
            count += expected ? 1 : 0;
        }
        BOOST_REQUIRE(region.tile_count() == count);
    }
}

BOOST_AUTO_TEST_CASE(merges_single_tiles_into_one_rectangle) {
    std::vector<TileRange> tiles(600);
    for (int i = 0; i < 600; ++i) {
        tiles[i] = {i / 20, i % 20, i / 20 + 1, i % 20 + 1};
    }
    BOOST_TEST((TileRegion(tiles).ranges() == std::vector<TileRange>{{0, 0, 30, 20}}));
}

BOOST_AUTO_TEST_SUITE_END()
