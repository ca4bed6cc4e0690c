#include <random>

#include "core/render/view/pipeline.hpp"
#include "tests/core/checks.hpp"

using namespace cesium_terrain;

namespace {

struct Hit {
    std::uint32_t triangle = no_triangle;
    double depth_m = infinity;
};

/// The nearest triangle along a ray whose direction has a depth of 1, by testing every one.
Hit cast_ray(const Mesh& mesh, const Vec3& origin, const Vec3& direction) {
    Hit nearest;
    for (std::uint32_t t = 0; t < mesh.triangles.size(); ++t) {
        const auto [a, b, c] = mesh.corners(t);
        const Vec3 solved = glm::inverse(glm::dmat3(b - a, c - a, -direction)) * (origin - a);
        if (solved.x >= 0 && solved.y >= 0 && solved.x + solved.y <= 1 &&
            solved.z >= Camera::near_m && solved.z < nearest.depth_m) {
            nearest = {t, solved.z};
        }
    }
    return nearest;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(view_pipeline)

BOOST_AUTO_TEST_CASE(sees_what_exact_rays_see) {
    // Triangles that cut through each other and through the near plane, all around the eye.
    std::mt19937 random(5);
    std::uniform_real_distribution<double> any(-1, 1);
    Mesh mesh;
    for (std::uint32_t t = 0; t < 150; ++t) {
        const Vec3 centre = Vec3(any(random), any(random), any(random)) * 20.0;
        for (int corner = 0; corner < 3; ++corner) {
            mesh.vertices.push_back(centre + Vec3(any(random), any(random), any(random)) * 12.0);
        }
        mesh.triangles.push_back({3 * t, 3 * t + 1, 3 * t + 2});
    }
    const glm::ivec2 size(400, 150);
    for (const bool is_orthographic : {false, true}) {
        // Looking east with a right angle of view: x goes south and y down, 200 pixels to 45°.
        const Camera camera(Vec3(0), {90, 0}, 20, {size, 90, is_orthographic});
        Grid<Hit> seen(size.x, size.y);
        find_visible(camera, std::array{DrawnMesh{mesh.vertices, mesh.triangles}}, {}, Workers(),
                     [&](glm::ivec2 corner, const DepthBuffer& tile) {
                         const glm::ivec2 end =
                             glm::min(size - corner, {screen_tile_width, screen_tile_height});
                         for (int i = 0; i < end.x * end.y; ++i) {
                             const glm::ivec2 p(i % end.x, i / end.x);
                             seen.at(corner.x + p.x, corner.y + p.y) = {
                                 tile.triangle.at(p.x, p.y),
                                 camera.from_screen({0, 0, tile.nearness.at(p.x, p.y)}).z};
                         }
                     });
        int agreed = 0;
        int covered = 0;
        for (int i = 0; i < size.x * size.y; ++i) {
            const int row = i / size.x;
            const Vec3 aside = Vec3(0, 199.5 - i % size.x, 74.5 - row) / 200.0;
            const Hit exact = is_orthographic ? cast_ray(mesh, aside * 20.0, {1, 0, 0})
                                              : cast_ray(mesh, Vec3(0), Vec3(1, 0, 0) + aside);
            const Hit& ours = seen.data()[i];
            covered += exact.triangle != no_triangle ? 1 : 0;
            agreed +=
                ours.triangle == exact.triangle && (ours.triangle == no_triangle ||
                                                    std::abs(ours.depth_m - exact.depth_m) < 1e-3)
                    ? 1
                    : 0;
        }
        BOOST_TEST_MESSAGE(agreed << " of " << seen.size() << " pixels agree");
        BOOST_TEST(covered > size.x * size.y / 2);
        BOOST_TEST(agreed >= 0.999 * size.x * size.y);
    }
}

BOOST_AUTO_TEST_SUITE_END()
