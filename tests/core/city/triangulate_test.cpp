#include "core/city/triangulate.hpp"

#include <random>

#include "core/city/extrude.hpp"
#include "tests/core/checks.hpp"

using namespace cesium_terrain;

namespace {

Ring square(double x, double y, double size) {
    return {{x, y, 0}, {x + size, y, 0}, {x + size, y + size, 0}, {x, y + size, 0}};
}

/// By the divergence theorem, which gives the right volume only if every face points outwards.
double volume_of_prism(const Face& face) {
    Mesh footprint;
    add_triangles(face, 2, footprint);
    const Mesh prism = Extruder().extrude(footprint, 5, 6, true);
    double volume = 0;
    for (std::size_t t = 0; t < prism.triangles.size(); ++t) {
        const auto [a, b, c] = prism.corners(t);
        volume += glm::dot(a, glm::cross(b, c)) / 6;
    }
    return volume;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(triangulate, *boost::unit_test::tolerance(1e-9))

BOOST_AUTO_TEST_CASE(repairs_rings) {
    const Ring l_shape{{0, 0, 0}, {0, 2, 0}, {1, 2, 0}, {1, 1, 0},
                       {1, 1, 0}, {2, 1, 0}, {2, 0, 0}, {1, 0, 0}};
    BOOST_TEST(volume_of_prism({l_shape}) == 3.0);
    BOOST_TEST(volume_of_prism({{{0, 0, 0}, {2, 2, 0}, {2, 0, 0}, {0, 2, 0}}}) == 2.0);
    BOOST_TEST(volume_of_prism({{{0, 0, 0}, {1, 1, 0}, {2, 2, 0}}}) == 0.0);
    BOOST_TEST(volume_of_prism({square(0, 0, 4), square(1, 1, 2), {{9, 9, 0}}}) == 12.0);
}

BOOST_AUTO_TEST_CASE(keeps_many_holes_that_touch_at_their_corners) {
    std::mt19937 random(4);
    for (int round = 0; round < 40; ++round) {
        Face face{square(0, 0, 12)};
        for (int i = 0; i < 100; ++i) {
            const int row = i / 10;
            if ((i % 10 + row) % 2 == 0 && random() % 3 == 0) {
                face.push_back(square(1 + i % 10, 1 + row, 1));
            }
        }
        BOOST_TEST(volume_of_prism(face) == 145.0 - double(face.size()));
    }
}

BOOST_AUTO_TEST_SUITE_END()
