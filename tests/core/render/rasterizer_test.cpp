#include "core/render/rasterizer.hpp"

#include <algorithm>
#include <random>

#include "tests/core/checks.hpp"

using namespace cesium_terrain;

namespace {

constexpr int side = 24;

struct Canvas {
    Grid<float> nearness{side, side, -infinity};
    Grid<std::uint32_t> triangles{side, side, no_triangle};

    void draw(const ScreenTriangle& corners, std::uint32_t id, Sides sides = Sides::front) {
        rasterize(corners, id, sides, {nearness.view(), triangles.view()});
    }
    auto count(std::uint32_t id) const {
        return std::count(triangles.begin(), triangles.end(), id);
    }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(rasterizer)

BOOST_AUTO_TEST_CASE(draws_each_pixel_of_a_mesh_exactly_once) {
    std::mt19937 random(3);
    std::uniform_real_distribution<double> jitter(-0.2, 0.2);
    // From sub-pixel triangles to ones past the guard band; unshaken, edges pass through centres.
    for (const double cell : {0.3, 0.5, 1.0, 3.0, 11.0, 1e4, 1e9}) {
        for (const double shake : {0.0, 1.0}) {
            const int cells = int(side / cell) + 4;
            Grid<Vec3> corners(cells + 1, cells + 1);
            for (int i = 0; i < int(corners.size()); ++i) {
                const Vec2 place(i % corners.width() - 2, int(i / corners.width()) - 2);
                corners.data()[i] = {(place + shake * Vec2(jitter(random), jitter(random))) * cell,
                                     0};
            }
            Grid<int> draws(side, side);
            for (int i = 0; i < 2 * cells * cells; ++i) {
                const int x = i / 2 % cells;
                const int y = i / 2 / cells;
                Canvas canvas;
                canvas.draw({corners.at(x, y), corners.at(x + 1, y + i % 2),
                             corners.at(x + 1 - i % 2, y + 1)},
                            1);
                std::transform(canvas.triangles.begin(), canvas.triangles.end(), draws.begin(),
                               draws.begin(),
                               [](std::uint32_t id, int sum) { return sum + (id == 1 ? 1 : 0); });
            }
            BOOST_TEST(std::count(draws.begin(), draws.end(), 1) == side * side,
                       "cell " << cell << ", shake " << shake);
        }
    }
}

BOOST_AUTO_TEST_CASE(culls_backs_unless_told_not_to) {
    const ScreenTriangle back{{{0, 0, 0}, {0, 4, 0}, {4, 0, 0}}};
    Canvas canvas;
    canvas.draw(back, 1);
    canvas.draw(back, 2, Sides::both);
    BOOST_TEST(canvas.count(1) == 0);
    BOOST_TEST(canvas.count(2) == 4 + 3 + 2 + 1);
}

BOOST_AUTO_TEST_CASE(sorts_triangles_that_cut_through_each_other) {
    Canvas canvas;
    canvas.draw({{{-1, -1, -1}, {99, -1, 99}, {-1, 99, -1}}}, 1);
    canvas.draw({{{-1, -1, 5.5}, {99, -1, 5.5}, {-1, 99, 5.5}}}, 2);
    BOOST_TEST(canvas.count(2) == 6 * side);
    BOOST_TEST(canvas.nearness.at(10, 3) == 10);
}

BOOST_AUTO_TEST_SUITE_END()
