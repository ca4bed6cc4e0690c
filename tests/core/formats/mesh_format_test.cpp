#include "core/formats/mesh_format.hpp"

#include <cmath>

#include "core/formats/mesh_tile.hpp"
#include "core/tiler/tile_encoder.hpp"
#include "tests/core/checks.hpp"

using namespace cesium_terrain;

namespace {

Bytes some_mesh(bool with_extensions) {
    TileSettings settings;
    settings.codec = &mesh_codec;
    BorderSlopes slopes;
    slopes.fill(std::vector<float>(tile_posts));
    // On so coarse a level, even flat ground keeps many vertices, for the curve of the Earth.
    return encode_tile(settings, {{8, 250, 100},
                                  Posts::from(PostGrid(tile_posts, tile_posts, 5), 8),
                                  0,
                                  with_extensions ? std::optional(slopes) : std::nullopt})
        .file;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(mesh_format)

BOOST_AUTO_TEST_CASE(refuses_every_truncation) {
    const Bytes whole = some_mesh(true);
    const std::size_t without_extensions = some_mesh(false).size();
    for (const Bytes& file : {whole, gzip(whole)}) {
        for (std::size_t size = 0; size < file.size(); ++size) {
            // It is a copy, so that a sanitizer sees the end.
            const Bytes cut(file.begin(), file.begin() + std::ptrdiff_t(size));
            BOOST_REQUIRE(error_of([&] { parse_mesh(cut); }).empty() ==
                          (size == without_extensions));
        }
    }
}

BOOST_AUTO_TEST_CASE(refuses_every_index_out_of_range) {
    const Bytes whole = some_mesh(false);
    const std::size_t first_count =
        sizeof(QuantizedMesh::Header) + 4 + 6 * parse_mesh(whole).u.size();
    for (std::size_t at = first_count; at < whole.size(); at += 2) {
        Bytes damaged = whole;
        damaged[at + 1] = 0x70;
        BOOST_REQUIRE_THROW(parse_mesh(damaged), Error);
    }
}

BOOST_AUTO_TEST_CASE(survives_any_vertex) {
    const Bytes whole = some_mesh(false);
    const std::vector<double> places = {0, 100.5, 256};
    const std::size_t first = sizeof(QuantizedMesh::Header) + 4;
    for (std::size_t at = first; at < first + 6 * parse_mesh(whole).u.size(); at += 7) {
        Bytes damaged = whole;
        damaged[at] ^= 0xC5;
        const auto tile = make_mesh_tile(parse_mesh(damaged));
        Grid<double> heights_m(3, 3);
        tile->fill(places, places, -1.0, heights_m.view());
        const double point_m = tile->height_m(100.5, 100.5);
        BOOST_REQUIRE(heights_m.at(1, 1) == (std::isnan(point_m) ? -1 : 5));
    }
}

BOOST_AUTO_TEST_SUITE_END()
