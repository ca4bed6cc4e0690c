// Holds every caster of a scene to the promises of core/light/caster.hpp, and checks that maps and
// views ask a caster that they know nothing about.

#include <random>

#include "core/render/map/map_picture.hpp"
#include "core/render/view/view.hpp"
#include "tests/core/checks.hpp"

using namespace cesium_terrain;

namespace {

constexpr int posts_per_side = 96;
constexpr double pixel_m = 2;

/// Posts at the centres of the pixels of raster space.
struct PostField final : HeightField {
    Grid<float> posts{posts_per_side, posts_per_side};

    SourceWindow source_window(const SampleWindow& window) const override {
        SampleWindow nodes = SourceWindow().nodes_of(window);
        nodes.origin -= 0.5;
        return {{posts}, nodes.places()};
    }
    LargeVector<double> precise_heights_at(LargeVector<Vec2>, const Workers&) const override {
        throw Error("light needs no heights at points");
    }
    double post_spacing() const override { return 1; }
    float highest_m() const override { return std::ranges::max(posts); }
    Box bounds() const override { return {Vec3(0), Vec3(posts_per_side, posts_per_side, 0)}; }
};

struct NorthUp final : GroundGeometry {
    Grid<GroundFrame> frames(const SampleWindow& window) const override {
        return {window.width, window.height, GroundFrame().scaled(Vec2(pixel_m))};
    }
};

Scene scene_of(const PostField& ground, const std::vector<Box>& boxes) {
    Scene scene{.geometry = std::make_unique<NorthUp>(),
                .terrain = std::make_unique<PostField>(ground)};
    auto place =
        scene.solids.make_room({{boxes.size(), 8 * boxes.size(), 12 * boxes.size()}}).front();
    for (const Box& box : boxes) {
        Mesh mesh;
        for (int i = 0; i < 8; ++i) {
            mesh.vertices.push_back(glm::mix(box.low, box.high, Vec3(i % 2, i / 2 % 2, i >> 2)));
        }
        for (const auto [a, b, c, d] : {std::array<std::uint32_t, 4>{4, 5, 7, 6},
                                        {0, 2, 3, 1},
                                        {0, 1, 5, 4},
                                        {1, 3, 7, 5},
                                        {3, 2, 6, 7},
                                        {2, 0, 4, 6}}) {
            mesh.triangles.insert(mesh.triangles.end(), {{a, b, c}, {a, c, d}});
        }
        scene.solids.put(place, mesh,
                         {.sides = place.solids % 2 == 0 ? Sides::front : Sides::both});
    }
    scene.solids.move_to_metres([](std::span<Vec3>) {}, false, Workers(1));
    return scene;
}

/// Random hills and boxes, a direction, and a block of receivers in the air above the hills.
class RandomTown {
public:
    static constexpr int side = 48;
    static constexpr int first = 24;

    PostField ground;
    std::vector<Box> boxes;
    std::unique_ptr<const Scene> scene;
    Vec3 to_light;
    bool on_grid;

    explicit RandomTown(unsigned seed) : on_grid(seed % 2 == 0), random_(seed) {
        for (int hill = 0; hill < 5; ++hill) {
            const Vec3 top(between(30, 66), between(30, 66), between(10, 25));
            for (int y = 0; y < posts_per_side; ++y) {
                for (int x = 0; x < posts_per_side; ++x) {
                    const double away = std::hypot(x - top.x, y - top.y) / 8;
                    ground.posts.at(x, y) += float(top.z * std::exp(-away * away));
                }
            }
        }
        for (int i = 0; i < 12; ++i) {
            const Vec3 low(between(15, 75), between(15, 75), between(-5, 10));
            boxes.push_back({low, low + Vec3(between(2, 8), between(2, 8), between(10, 40))});
        }
        scene = finish_scene(scene_of(ground, boxes), Context());
        to_light = SkyAngles{between(0, 360), between(4, 25)}.direction();
        const double scatter = on_grid ? 0 : 0.5;
        for (int y = 0; y < side; ++y) {
            for (int x = 0; x < side; ++x) {
                x_.at(x, y) = float(first + x + 0.5 + between(-1, 1) * scatter);
                y_.at(x, y) = float(first + y + 0.5 + between(-1, 1) * scatter);
                z_.at(x, y) = float(ground_m(x_.at(x, y), y_.at(x, y)) + between(1, 6));
            }
        }
    }

    /// What `caster`, or a whole list, leaves of a light of 1 in the square from `corner`.
    template <class Asked>
    Grid<float> light_past(const Asked& caster, glm::ivec2 corner = {0, 0}, int size = side) const {
        const auto part = [&](const Grid<float>& all) {
            return all.view().part(corner.x, corner.y, size, size);
        };
        const ReceiverGrid grid = grid_from(corner);
        Grid<float> light(size, size, 1);
        caster.attenuate({.x = part(x_),
                          .y = part(y_),
                          .z = part(z_),
                          .metres_per_unit = glm::dmat3(grid.frame.metres_per_pixel),
                          .grid = on_grid ? &grid : nullptr},
                         {to_light}, light.view());
        return light;
    }

    static ReceiverGrid grid_from(glm::ivec2 corner) {
        return {{Vec2(0.5)}, corner + first, GroundFrame().scaled(Vec2(pixel_m))};
    }
    GridView<const float> heights_m() const { return z_.view(); }
    Vec3 receiver(int i) const { return {x_.data()[i], y_.data()[i], z_.data()[i]}; }

    /// Whether the ray from `from` meets the ground raised by `margin_m`, going by small steps.
    bool ray_meets_ground(const Vec3& from, double margin_m) const {
        const Vec3 step = per_metre() * 0.2;
        for (Vec3 at = from; std::min(at.x, at.y) > 1 && std::max(at.x, at.y) < posts_per_side - 1;
             at += step) {
            if (at.z < ground_m(at.x, at.y) + margin_m) {
                return true;
            }
        }
        return false;
    }

    /// The same for the boxes, grown by a fiftieth of the margin, by the slab test.
    bool ray_meets_box(const Vec3& from, double margin_m) const {
        return std::ranges::any_of(boxes, [&](const Box& box) {
            const Vec3 a = (box.low - margin_m / 50 - from) / per_metre();
            const Vec3 b = (box.high + margin_m / 50 - from) / per_metre();
            const Vec3 in = glm::min(a, b);
            const Vec3 out = glm::max(a, b);
            return std::max({in.x, in.y, in.z, 0.0}) < std::min({out.x, out.y, out.z});
        });
    }

    bool is_indoors(const Vec3& point) const {
        return std::ranges::any_of(boxes, [&](const Box& box) {
            return glm::clamp(point, box.low - 0.01, box.high + 0.01) == point;
        });
    }

private:
    double between(double low, double high) {
        return low + (high - low) * double(random_()) / std::mt19937::max();
    }
    Vec3 per_metre() const { return to_light / Vec3(pixel_m, -pixel_m, 1); }

    /// Each cell is split from its south-west corner to its north-east one.
    double ground_m(double x, double y) const {
        const int column = int(x - 0.5), row = int(y - 0.5);
        const double right = x - 0.5 - column, down = y - 0.5 - row;
        const float* top = &ground.posts.at(column, row);
        const float* bottom = top + posts_per_side;
        return right + down < 1
                   ? top[0] * (1 - right - down) + top[1] * right + bottom[0] * down
                   : bottom[1] * (right + down - 1) + top[1] * (1 - down) + bottom[0] * (1 - right);
    }

    std::mt19937 random_;
    Grid<float> x_{side, side}, y_{side, side}, z_{side, side};
};

/// Lets half of the light through everywhere.
struct Veil final : Caster {
    bool attenuate(const Receivers&, const LightRay&, GridView<float> light) const override {
        for (int y = 0; y < light.height; ++y) {
            std::for_each_n(light.row(y), light.width, [](float& share) { share /= 2; });
        }
        return true;
    }
};

/// White, level ground and perhaps a white box, lit by nothing but the sun.
Scene sunny_scene(bool has_box, bool has_veil) {
    Scene scene = scene_of({}, std::vector<Box>(has_box ? 1 : 0, {{10, 10, 0}, {30, 30, 20}}));
    scene.look.lighting = {.lights = {{.from = Light::From::sun}}};
    if (has_veil) {
        scene.casters.list.push_back(std::make_unique<Veil>());
    }
    return scene;
}

/// Checks that each byte of `veiled` shows half the light that it does in `open`.
void check_halved(std::span<const std::uint8_t> open, std::span<const std::uint8_t> veiled) {
    int lit = 0;
    double worst = 0;
    for (std::size_t i = 0; i < open.size(); ++i) {
        lit += open[i] > 150 ? 1 : 0;
        worst = std::max(worst, std::abs(veiled[i] - open[i] * std::sqrt(0.5)));  // Gamma is 2.
    }
    BOOST_TEST(lit > 5000);
    BOOST_TEST(worst < 1);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(casters)

BOOST_AUTO_TEST_CASE(each_agrees_with_brute_force_rays) {
    // One for each caster, in the order of the scene's list.
    const std::array oracles{&RandomTown::ray_meets_ground, &RandomTown::ray_meets_box};
    constexpr double margin_m = 0.25;
    for (unsigned seed = 0; seed < 12; ++seed) {
        const RandomTown town(seed);
        BOOST_REQUIRE(town.scene->casters.list.size() == oracles.size());
        for (std::size_t index = 0; index < oracles.size(); ++index) {
            BOOST_TEST_INFO_SCOPE("seed " << seed << ", caster " << index);
            const Grid<float> light = town.light_past(*town.scene->casters.list[index]);
            int dark = 0, lit = 0, wrong = 0;
            for (int i = 0; i < int(light.size()); ++i) {
                const Vec3 from = town.receiver(i);
                // A ray that only grazes something may go either way.
                const bool is_dark = (town.*oracles[index])(from, -margin_m);
                if (!town.is_indoors(from) && is_dark == (town.*oracles[index])(from, margin_m)) {
                    ++(is_dark ? dark : lit);
                    wrong += light.data()[i] == (is_dark ? 0.0F : 1.0F) ? 0 : 1;
                }
            }
            BOOST_TEST(wrong == 0);
            BOOST_TEST(std::min(dark, lit) > 50);
            BOOST_TEST(dark + lit > 0.8 * double(light.size()));
        }
    }
}

BOOST_AUTO_TEST_CASE(any_block_of_receivers_equals_the_whole) {
    for (unsigned seed = 0; seed < 12; ++seed) {
        const RandomTown town(seed);
        std::mt19937 random(seed);
        for (const auto& caster : town.scene->casters.list) {
            const Grid<float> whole = town.light_past(*caster);
            for (const int size : {16, 16, 32}) {
                const int x = int(random() % (RandomTown::side - size + 1));
                const int y = int(random() % (RandomTown::side - size + 1));
                Grid<float> expected(size, size);
                whole.view().part(x, y, size, size).copy_to(expected.view());
                BOOST_TEST(std::ranges::equal(town.light_past(*caster, {x, y}, size), expected),
                           "seed " << seed << ": " << size << " receivers from " << x << ", " << y);
            }
        }
    }
}

BOOST_AUTO_TEST_CASE(shadow_tops_and_the_rest_equal_the_whole_list) {
    for (unsigned seed = 0; seed < 12; seed += 2) {
        const RandomTown town(seed);
        const Casters& casters = town.scene->casters;
        ShadowTops tops(RandomTown::side, RandomTown::side);
        tops.cover(town.ground.posts.view().part(RandomTown::first, RandomTown::first,
                                                 RandomTown::side, RandomTown::side),
                   6);
        casters.raise_shadow_tops(RandomTown::grid_from({0, 0}), town.to_light, tops);
        struct Rest {
            const Casters& casters;
            void attenuate(const Receivers& block, const LightRay& to,
                           GridView<float> light) const {
                casters.attenuate_rest(block, to, light);
            }
        };
        Grid<float> light = town.light_past(Rest{casters});
        tops.attenuate(town.heights_m(), 0, light.view());
        BOOST_TEST(std::ranges::equal(light, town.light_past(casters)), "seed " << seed);
    }
}

BOOST_AUTO_TEST_CASE(a_half_transparent_caster_halves_the_light_of_a_map) {
    for (const bool has_box : {false, true}) {
        std::array<TilePixels, 2> pictures;
        for (const bool has_veil : {false, true}) {
            const auto scene = finish_scene(sunny_scene(has_box, has_veil), Context());
            MapTile tile(*scene, {Vec2(0.5)}, {0, 0});
            pictures[has_veil ? 1 : 0] = draw_picture(tile);
            const Grid<float> sunlit = tile.sunlit(Sun(), tile.top_view(tile.ground_m()));
            BOOST_TEST(sunlit.at(70, 5) == (has_veil ? 0.5F : 1.0F));
            BOOST_TEST((sunlit.at(31, 31) == 0) == has_box);  // The sun is in the north-west.
        }
        const auto red = [&](int i) {
            return std::span(pictures[i].row<std::uint8_t>(0), map_tile_side * map_tile_side);
        };
        check_halved(red(0), red(1));
    }
}

BOOST_AUTO_TEST_CASE(a_half_transparent_caster_halves_the_light_of_a_view) {
    for (const bool has_box : {false, true}) {
        const auto red = [&](bool has_veil) {
            Scene scene = sunny_scene(has_box, has_veil);
            const Lighting lighting = scene.look.lighting;
            // In a view's raster space, the posts cover the western half of the globe.
            View view(std::move(scene), World({-90, 0}, 1), {}, {.style = Style::filled, .haze = 0},
                      Context());
            const SkyAngles facing{90, -50};
            const Camera camera(Vec3(20, 20, 0) - facing.direction() * 120.0, facing, 120,
                                {{128, 96}});
            return view.draw({camera, Sun(), lighting}, Workers(1))[0];
        };
        const Grid<std::uint8_t> open = red(false), veiled = red(true);
        check_halved({open.data(), open.size()}, {veiled.data(), veiled.size()});
    }
}

BOOST_AUTO_TEST_SUITE_END()
