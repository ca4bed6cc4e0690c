// Holds every row of the codec table to the promises in codec.hpp.

#include "core/formats/codec.hpp"

#include <Lerc_c_api.h>

#include <algorithm>
#include <random>

#include "core/formats/manifest.hpp"
#include "core/tiler/tile_encoder.hpp"
#include "tests/core/checks.hpp"

using namespace cesium_terrain;

namespace {

/// A tile of random heights, written by a codec.
struct RandomTile {
    std::mt19937 random;
    TileKey key;
    PostGrid heights_m{tile_posts, tile_posts};
    Bytes water;
    TileFormat format;
    Bytes file;

    RandomTile(const Codec& codec, unsigned seed) : random(seed) {
        const int level = below(20);
        key = {level, below(2 << level), below(1 << level)};
        const double low_m = between(std::max(codec.lowest_m, -11'000.0F), 8000);
        const double relief_m = seed % 8 == 0 ? 0 : std::pow(10, between(-1, 3.5));
        std::ranges::generate(heights_m, [&] { return float(low_m + relief_m * between(0, 1)); });
        format.codec = &codec;
        if (codec.encode == nullptr) {
            write_with_another_library();
            return;
        }
        water.resize(seed % 3 == 0 ? water_mask_side * water_mask_side : 1);
        std::ranges::generate(water, [&] { return below(2) * 255; });
        const TileSettings settings{.codec = &codec,
                                    .gzip = seed % 2 == 0,
                                    .max_error_m = 0,
                                    .water_mask = [this](const TileKey&) { return water; }};
        file = encode_tile(settings, {key, Posts::from(heights_m, level), 5}).file;
    }

    int below(int end) { return int(random() % end); }
    double between(double low, double high) {
        return std::lerp(low, high, double(random()) / std::mt19937::max());
    }

    /// A codec that only reads needs a writer here, or its tests fail.
    void write_with_another_library() {
        BOOST_REQUIRE(format.codec == &lerc_codec);
        constexpr unsigned float_type = 6;
        unsigned size = 0;
        file.resize(2 * sizeof(float) * heights_m.size());
        BOOST_REQUIRE(lerc_encode(heights_m.data(), float_type, 1, tile_posts, tile_posts, 1, 0,
                                  nullptr, lerc_codec.step_m(0) / 2, file.data(),
                                  unsigned(file.size()), &size) == 0);
        file.resize(size);
        format.heightmap.scale = {1, 0};
    }

    /// Where a post lies in the decoded tile's cells. A mesh stores places as 32767ths of its side,
    /// counted from the west and from the south.
    Vec2 place_of(int x, int y) const {
        Vec2 share = Vec2(x, tile_cells - y) / double(tile_cells);
        share = format.codec->is_mesh ? glm::round(share * 32767.0) / 32767.0 : share;
        return {share.x * format.cells_across(), (1 - share.y) * format.cells_down()};
    }

    /// Ascending places from one side of the tile to the other: even ones, or random ones.
    std::vector<double> lines(int cells, bool are_even) {
        std::vector<double> places(are_even ? cells + 1 : 2 + below(200));
        std::ranges::generate(places,
                              [&, i = 0]() mutable { return are_even ? i++ : between(0, cells); });
        std::ranges::sort(places);
        return places;
    }
};

template <class Check>
void for_random_tiles(Check&& check) {
    for (const Codec* codec : codecs()) {
        // RGB tiles have no posts or masks, and are tested against GDAL's own pictures instead.
        for (unsigned seed = 0; seed < 24 && !codec->is_rgb; ++seed) {
            BOOST_TEST_CONTEXT(codec->name << ", seed " << seed) {
                RandomTile written(*codec, seed);
                check(*codec, written);
            }
        }
    }
}

double largest_miss_m(const RandomTile& written, const Tile& tile) {
    double worst_m = 0;
    for (int y = 0; y < tile_posts; ++y) {
        for (int x = 0; x < tile_posts; ++x) {
            const Vec2 place = written.place_of(x, y);
            const double miss_m = tile.height_m(place.x, place.y) - written.heights_m.at(x, y);
            worst_m = std::isnan(miss_m) ? infinity : std::max(worst_m, std::abs(miss_m));
        }
    }
    return worst_m;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(codec_table)

BOOST_AUTO_TEST_CASE(what_is_written_is_read_within_half_a_step) {
    for_random_tiles([](const Codec& codec, const RandomTile& written) {
        BOOST_TEST(written.file.size() <= written.format.limit_bytes());
        const auto tile = written.format.decode(written.file);
        const auto [lowest_m, highest_m] = std::ranges::minmax(written.heights_m);
        constexpr double float_rounding_m = 1e-3;
        const double simplified_m = codec.is_mesh ? 0.005 : 0;  // The mesher never aims at less.
        BOOST_TEST(largest_miss_m(written, *tile) <=
                   codec.step_m(highest_m - lowest_m) / 2 + simplified_m + float_rounding_m);
        BOOST_TEST((tile->masks().water == written.water));
        BOOST_TEST(int(tile->child_mask().value_or(0)) == (codec.has_masks ? 5 : 0));
    });
}

BOOST_AUTO_TEST_CASE(a_file_is_recognised_by_its_own_row_alone) {
    for_random_tiles([](const Codec& codec, const RandomTile& written) {
        for (const Codec* row : codecs()) {
            BOOST_TEST(row->recognise(written.file) == (row == &codec), row->name);
        }
    });
    BOOST_TEST(codec_of(Bytes()) == nullptr);
    BOOST_TEST(codec_of(Bytes(9000, 'x')) == nullptr);
}

BOOST_AUTO_TEST_CASE(any_window_of_a_tile_equals_the_whole) {
    for_random_tiles([](const Codec& /*codec*/, RandomTile& written) {
        const auto tile = written.format.decode(written.file);
        const auto heights_on = [&](std::span<const double> xs, std::span<const double> ys) {
            Grid<float> heights_m(int(xs.size()), int(ys.size()));
            tile->fill(xs, ys, no_value, heights_m.view());
            return heights_m;
        };
        const bool are_even = written.below(2) == 0;
        const std::vector<double> columns = written.lines(written.format.cells_across(), are_even);
        const std::vector<double> rows = written.lines(written.format.cells_down(), are_even);
        const Grid<float> whole = heights_on(columns, rows);
        for (int i = 0; i < 10; ++i) {
            const int x = written.below(whole.width());
            const int y = written.below(whole.height());
            Grid<float> expected(1 + written.below(whole.width() - x),
                                 1 + written.below(whole.height() - y));
            whole.view().part(x, y, expected.width(), expected.height()).copy_to(expected.view());
            BOOST_TEST(
                std::ranges::equal(heights_on(std::span(columns).subspan(x, expected.width()),
                                              std::span(rows).subspan(y, expected.height())),
                                   expected));
        }
    });
}

BOOST_AUTO_TEST_CASE(a_file_that_is_cut_in_half_is_an_error) {
    for_random_tiles([](const Codec& /*codec*/, const RandomTile& written) {
        const ByteSpan half = ByteSpan(written.file).first(written.file.size() / 2);
        BOOST_CHECK_THROW(written.format.decode(half), Error);
    });
}

BOOST_AUTO_TEST_CASE(mending_leaves_a_sound_file_as_it_is) {
    for_random_tiles([](const Codec& codec, const RandomTile& written) {
        BOOST_REQUIRE((codec.mend != nullptr) == (codec.encode != nullptr));
        if (codec.mend != nullptr) {
            const Bytes raw = gunzip(written.file, 1 << 20).value_or(written.file);
            BOOST_TEST((codec.mend(raw, {.key = written.key, .masks = {5}}) == raw));
        }
    });
}

BOOST_AUTO_TEST_CASE(a_written_manifest_leads_back_to_its_codec) {
    for (const Codec* codec : codecs()) {
        Manifest manifest{.available = {TileRegion(std::array{TileRange{0, 0, 2, 1}})}};
        manifest.format.codec = codec;
        const std::string json = write_manifest(manifest, 0);
        BOOST_TEST(is_terrain_manifest(json) == (codec != &lerc_codec));
        if (codec != &lerc_codec) {
            BOOST_TEST(parse_manifest(json).format.codec == codec);
        } else {
            BOOST_CHECK_THROW(parse_manifest(json), Error);
        }
    }
}

BOOST_AUTO_TEST_SUITE_END()
