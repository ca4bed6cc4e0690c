// Draws the same flat-lit triangles with our pipeline and with Mesa's llvmpipe. Given the cells
// along a side of a rolling grid, it prints the two median frame times and the share of pixels on
// which the two agree that there is ground.

#define GL_GLEXT_PROTOTYPES
#include <GL/osmesa.h>

#include <glm/mat4x4.hpp>

#include <algorithm>
#include <chrono>
#include <iostream>

#include "core/base/text.hpp"
#include "core/render/view/pipeline.hpp"
#include "core/render/view/tile_shader.hpp"

using namespace cesium_terrain;

namespace {

constexpr int width = 1920;
constexpr int height = 1080;

Mesh rolling_ground(std::uint32_t cells) {
    Mesh mesh;
    for (std::uint32_t y = 0; y <= cells; ++y) {
        for (std::uint32_t x = 0; x <= cells; ++x) {
            const Vec2 place = Vec2(x, y) * (2000.0 / cells) - 1000.0;
            mesh.vertices.emplace_back(place,
                                       60 * std::sin(place.x / 130) * std::cos(place.y / 170));
            if (const std::uint32_t i = y * (cells + 1) + x; x < cells && y < cells) {
                mesh.triangles.push_back({i, i + 1, i + cells + 2});
                mesh.triangles.push_back({i, i + cells + 2, i + cells + 1});
            }
        }
    }
    return mesh;
}

template <class Draw>
double median_seconds(Draw&& draw) {
    std::array<double, 9> times{};
    for (double& time : times) {
        const auto start = std::chrono::steady_clock::now();
        draw();
        time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

template <class Values>
void upload(GLenum target, const Values& values) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, GLsizeiptr(values.size() * sizeof(values[0])), values.data(),
                 GL_STATIC_DRAW);
}

void set_up_mesa(const Solids& solids, const Camera& camera, const Vec3& to_sun) {
    const Mesh& mesh = solids.mesh();
    std::vector<glm::vec3> normals(mesh.vertices.size(), {0, 0, 1});
    for (std::uint32_t t = 0; t < mesh.triangles.size(); ++t) {
        normals[mesh.triangles[t][2]] = solids.normal(t);
    }
    upload(GL_ARRAY_BUFFER, std::vector<glm::vec3>(mesh.vertices.begin(), mesh.vertices.end()));
    glVertexPointer(3, GL_FLOAT, 0, nullptr);
    upload(GL_ARRAY_BUFFER, normals);
    glNormalPointer(GL_FLOAT, 0, nullptr);
    upload(GL_ELEMENT_ARRAY_BUFFER, mesh.triangles);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_NORMAL_ARRAY);

    glMatrixMode(GL_PROJECTION);
    const Vec2 half = Vec2(width, height) * (camera.pixel_size_m(10) / 2);
    glFrustum(-half.x, half.x, -half.y, half.y, 10, 10'000);
    glMatrixMode(GL_MODELVIEW);
    const glm::dmat3& axes = camera.axes();
    const glm::dmat4 turn(glm::transpose(glm::dmat3(axes[0], -axes[1], -axes[2])));
    glLoadMatrixd(&turn[0].x);
    glTranslated(-camera.eye().x, -camera.eye().y, -camera.eye().z);
    const glm::vec4 light(to_sun, 0);
    glLightfv(GL_LIGHT0, GL_POSITION, &light.x);
    glShadeModel(GL_FLAT);
    for (const GLenum feature : {GL_LIGHTING, GL_LIGHT0, GL_DEPTH_TEST, GL_CULL_FACE}) {
        glEnable(feature);
    }
}

void compare(std::uint32_t cells) {
    const Mesh ground = rolling_ground(cells);
    const Workers workers;
    Scene scene;
    scene.look.shadows = false;
    Solids& solids = scene.solids;
    Solids::Counts place =
        solids.make_room({{1, ground.vertices.size(), ground.triangles.size()}}).front();
    solids.put(place, ground, {.sides = Sides::front});
    solids.move_to_metres([](std::span<Vec3>) {}, false, workers);
    const SkyAngles facing{0, -50};
    const Camera camera(facing.direction() * -2600.0, facing, 2600, {{width, height}});
    FrameState frame{scene,
                     SkyAngles().direction(),
                     1,
                     {.ambient = Colour(0.2F), .lights = {{.from = Light::From::sun}}}};
    frame.horizon = frame.zenith = Colour(0);

    Image image;
    image.fill({width, height});
    const double ours_s = median_seconds([&] {
        find_visible(
            camera,
            std::array{DrawnMesh{solids.mesh().vertices, solids.mesh().triangles, 0, &solids}}, {},
            workers, [&](glm::ivec2 corner, const DepthBuffer& seen) {
                shade_screen_tile(frame, camera, corner, seen, 1, image);
            });
    });

    Grid<std::uint32_t> pixels(width, height);
    OSMesaMakeCurrent(OSMesaCreateContextExt(OSMESA_RGBA, 24, 0, 0, nullptr), pixels.data(),
                      GL_UNSIGNED_BYTE, width, height);
    set_up_mesa(solids, camera, frame.to_sun);
    const double mesa_s = median_seconds([&] {
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glDrawElements(GL_TRIANGLES, GLsizei(3 * ground.triangles.size()), GL_UNSIGNED_INT,
                       nullptr);
        glFinish();
    });

    double agreed = 0;
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            agreed += (image[0].at(x, y) > 0) == (pixels.at(x, height - 1 - y) != 0) ? 1 : 0;
        }
    }
    std::cout << ours_s << ' ' << mesa_s << ' ' << agreed / double(pixels.size()) << '\n';
}

}  // namespace

int main(int argc, char** argv) {
    try {
        compare(std::uint32_t(parse_integer(argc > 1 ? argv[1] : "").value()));
    } catch (const std::exception& error) {
        std::cerr << "usage: llvmpipe CELLS (" << error.what() << ")\n";
        return 1;
    }
}
