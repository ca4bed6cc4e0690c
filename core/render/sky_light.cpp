#include "core/render/sky_light.hpp"

#include <numeric>

#include "core/base/vectorize.hpp"
#include "core/light/sky.hpp"
#include "core/render/blur.hpp"

namespace cesium_terrain {
namespace {

/// The nodes fall into classes by their place in a square of this side.
constexpr int class_side = 4;
constexpr int classes = class_side * class_side;
constexpr int beams_per_class = 2;

/// What hides the sky is lit itself, and gives back about this share of the light.
constexpr float reflected = 0.18F;

constexpr int block_side = class_side * 48;

/// Light from lower down counts for little, and its rays are the longest.
std::vector<Vec3> sky_directions(int count) {
    const int left_out = count / 6;
    std::vector<Vec3> directions;
    directions.reserve(count);
    for (const Beam& beam : even_sky(1, 1, count + left_out)) {
        directions.push_back(beam.sun.direction());
    }
    return {directions.begin() + left_out, directions.end()};
}

/// For each node, the light that arrives and the light that would in the open.
struct Sums {
    Grid<float> arriving;
    Grid<float> open;
};

/// The nodes of one class in one block of a lattice.
class NodeClass {
public:
    NodeClass(const PictureLattice& lattice, glm::ivec2 first, glm::ivec2 end)
        : lattice_(lattice), first_(first), count_((end - first + class_side - 1) / class_side) {
        const glm::ivec2 size =
            (count_ + receiver_multiple - 1) / receiver_multiple * receiver_multiple;
        for (int axis = 0; axis < 3; ++axis) {
            places_[axis] = {size.x, size.y, no_value};
            normals_[axis] = {size.x, size.y};
            for_each_node([&](glm::ivec2 own, glm::ivec2 node) {
                places_[axis].at(own.x, own.y) = lattice.places[axis].at(node.x, node.y);
                normals_[axis].at(own.x, own.y) = lattice.normals[axis].at(node.x, node.y);
            });
        }
        light_ = sums_.arriving = sums_.open = {size.x, size.y};
    }

    VECTORIZED void add_beam(const Casters& casters, const LightRay& ray) {
        const glm::vec3 beam = ray.to_light;
        const float *east = normals_[0].data(), *north = normals_[1].data(),
                    *up = normals_[2].data();
        float *light = light_.data(), *open = sums_.open.data();
#pragma omp simd
        for (std::size_t i = 0; i < light_.size(); ++i) {
            light[i] = std::max(0.0F, east[i] * beam.x + north[i] * beam.y + up[i] * beam.z);
            open[i] += light[i];
        }
        Receivers receivers = lattice_.space;
        receivers.x = places_[0].view().read_only();
        receivers.y = places_[1].view().read_only();
        receivers.z = places_[2].view().read_only();
        casters.attenuate_rest(receivers, ray, light_.view());
        std::ranges::transform(light_, sums_.arriving, sums_.arriving.begin(), std::plus());
    }

    void store(Sums& all) const {
        for_each_node([&](glm::ivec2 own, glm::ivec2 node) {
            all.arriving.at(node.x, node.y) = sums_.arriving.at(own.x, own.y);
            all.open.at(node.x, node.y) = sums_.open.at(own.x, own.y);
        });
    }

private:
    template <class Visit>
    void for_each_node(Visit&& visit) const {
        for (int y = 0; y < count_.y; ++y) {
            for (int x = 0; x < count_.x; ++x) {
                visit(glm::ivec2(x, y), first_ + glm::ivec2(x, y) * class_side);
            }
        }
    }

    const PictureLattice& lattice_;
    glm::ivec2 first_;
    glm::ivec2 count_;
    std::array<Grid<float>, 3> places_;
    std::array<Grid<float>, 3> normals_;
    Grid<float> light_;
    Sums sums_;
};

/// Sums five nodes that are `step` apart. The two at the ends share a class, and so count by half.
VECTORIZED void pool_row(const Grid<FaceKey>& faces, const Sums& from, glm::ivec2 step, int y,
                         Sums& to) {
    const int width = faces.width();
    float *arriving = to.arriving.row(y), *open = to.open.row(y);
    std::fill_n(arriving, width, 0.0F);
    std::fill_n(open, width, 0.0F);
    const FaceKey* own = faces.row(y);
    for (int tap = -2; tap <= 2; ++tap) {
        const glm::ivec2 off = step * tap;
        if (y + off.y < 0 || y + off.y >= faces.height()) {
            continue;
        }
        const float weight = std::abs(tap) == 2 ? 0.5F : 1;
        const FaceKey* other = faces.row(y + off.y);
        const float *its_arriving = from.arriving.row(y + off.y),
                    *its_open = from.open.row(y + off.y);
        const int end = std::min(width, width - off.x);
#pragma omp simd
        for (int x = std::max(0, -off.x); x < end; ++x) {
            const float share = other[x + off.x] == own[x] ? weight : 10 * stranger_weight;
            arriving[x] += share * its_arriving[x + off.x];
            open[x] += share * its_open[x + off.x];
        }
    }
}

}  // namespace

float sky_detail(const Scene& scene, double pixel_m) {
    constexpr double least_px = 3;
    return float(std::clamp(scene.usual_solid_m / (least_px * pixel_m) - 1, 0.0, 1.0));
}

Grid<float> sky_past_solids(const Casters& casters, const PictureLattice& lattice, float in_leaf,
                            int wide_stride, const Workers& workers) {
    static const std::vector<Vec3> directions = sky_directions(classes * beams_per_class);
    const glm::ivec2 size = lattice.size();
    const auto unfilled = [&] { return Grid<float>::unfilled(size.x, size.y); };
    Sums sums{unfilled(), unfilled()};
    const glm::ivec2 blocks = (size - 1) / block_side + 1;
    workers.for_each(std::size_t(blocks.x) * blocks.y * classes, [&](std::size_t task) {
        const int own = int(task % classes);
        const int block = int(task / classes);
        const glm::ivec2 corner = glm::ivec2(block % blocks.x, block / blocks.x) * block_side;
        NodeClass nodes(lattice, corner + glm::ivec2(own % class_side, own / class_side),
                        glm::min(corner + block_side, size));
        // Each class has a low and a high beam.
        for (int beam = 0; beam < beams_per_class; ++beam) {
            nodes.add_beam(casters, {directions[beam * classes + own * 7 % classes], in_leaf});
        }
        nodes.store(sums);
    });
    Sums pooled{unfilled(), unfilled()};
    for (const int stride : {1, 1, std::min(wide_stride, 3), wide_stride > 3 ? wide_stride : 0}) {
        for (int axis = 0; axis < 2 && stride > 0; ++axis) {
            workers.for_each(size.y, [&](std::size_t y) {
                pool_row(lattice.faces, sums, glm::ivec2(1 - axis, axis) * stride, int(y), pooled);
            });
            std::swap(sums, pooled);
        }
    }
    std::ranges::transform(sums.arriving, sums.open, sums.arriving.begin(),
                           [](float arriving, float open) {
                               return open > 0 ? glm::mix(arriving / open, 1.0F, reflected) : 1;
                           });
    return std::move(sums.arriving);
}

SkyOverGround::SkyOverGround(const Scene& scene, const ReceiverGrid& grid, int cells) {
    static const std::vector<Vec3> directions = sky_directions(30);
    const int side = ((cells + 2 * margin) / receiver_multiple + 1) * receiver_multiple;
    const ReceiverGrid wider{grid.samples, grid.first - margin, grid.frame};
    auto ground_m = Grid<float>::unfilled(side, side);
    scene.terrain->heights_on(grid.samples.part(wider.first.x, wider.first.y, side, side),
                              ground_m.view());
    ShadowTops lowest(side, side);
    lowest.cover(ground_m.view().read_only(), infinity);
    const double total = std::accumulate(directions.begin(), directions.end(), Vec3(0)).z;
    // This is NaN where there is no ground.
    shares_ = ground_m;
    std::ranges::for_each(shares_, [](float& share) { share *= 0; });
    Grid<float> light(side, side);
    for (const Vec3& direction : directions) {
        ShadowTops tops = lowest;
        scene.casters.raise_shadow_tops(wider, direction, tops);
        light.view().fill(float(direction.z / total));
        const double softness_m = 0.3 * grid.frame.pixel_size_m();
        tops.attenuate(ground_m.view().read_only(), float(softness_m), light.view());
        std::ranges::transform(light, shares_, shares_.begin(), std::plus());
    }
    shares_ = blurred(shares_);
    // True shares differ too little to show a valley, so they are squared.
    std::ranges::for_each(shares_,
                          [](float& share) { share = std::isnan(share) ? 1 : share * share; });
}

VECTORIZED void SkyOverGround::row(Vec2 first, double step, std::span<float> shares) const {
    const glm::vec2 start = first + double(margin);
    const float* above = shares_.row(int(start.y));
    const float* below = above + shares_.width();
    const float down = start.y - std::floor(start.y);
    for (int i = 0; i < std::ssize(shares); ++i) {
        const float place = start.x + float(i) * float(step);
        const int x = int(place);
        const float left = above[x] + (below[x] - above[x]) * down;
        const float right = above[x + 1] + (below[x + 1] - above[x + 1]) * down;
        shares[i] = left + (right - left) * (place - float(x));
    }
}

}  // namespace cesium_terrain
