// A ray's stencil is applied to blocks of receivers with vector instructions, leg by leg. Bounds on
// the ground's height and steepness rule out most legs unread.

#include "core/light/terrain_shadows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "core/base/vectorize.hpp"
#include "core/light/sun_ray.hpp"

namespace cesium_terrain {
namespace {

using namespace sun_ray;

constexpr int block_side = 16;
constexpr int leg_steps = 16;
static_assert(block_side + leg_steps + 2 <= HeightPatch::reach);

/// What is not ruled out is tried again, by quarters of the block and halves of the leg.
constexpr int quarter_side = block_side / 2;
constexpr int half_steps = leg_steps / 2;
static_assert(quarter_side + half_steps + 2 <= HeightPatch::short_reach);

/// Stands for "above every receiver" in a form that survives interpolation.
constexpr float settled_m = 1e9F;

/// Shadow tops, and the lowest among them: ground under that changes nothing.
struct Quarter {
    std::array<float, std::size_t{quarter_side} * quarter_side> top_m;
    float lowest_m;

    void update_lowest() {
        float lowest = settled_m;
#pragma omp simd reduction(min : lowest)
        for (const float top : top_m) {
            lowest = top < lowest ? top : lowest;
        }
        lowest_m = lowest;
    }
};

struct Block {
    std::array<Quarter, 4> quarters;
    float lowest_m;

    static glm::ivec2 corner_of(int quarter) {
        return glm::ivec2(quarter % 2, quarter / 2) * quarter_side;
    }

    void gather_lowest() {
        lowest_m = std::min({quarters[0].lowest_m, quarters[1].lowest_m, quarters[2].lowest_m,
                             quarters[3].lowest_m});
    }
};

VECTORIZED void update_lowest(Grid<Block>& blocks) {
    for (Block& block : blocks) {
        for (Quarter& quarter : block.quarters) {
            quarter.update_lowest();
        }
        block.gather_lowest();
    }
}

/// Applies the crossings where the ray is under `useful_m`. Then settles the tops that are above
/// `enough_m`, which may be null.
VECTORIZED void apply(std::span<const Crossing> crossings, float useful_m, const float* ground,
                      GridView<const float> enough_m, Quarter& quarter) {
    constexpr int stride = HeightPatch::stored_side;
    auto top = quarter.top_m;
    for (const Crossing crossing : crossings) {
        if (crossing.ray_height_m >= useful_m) {
            break;
        }
        const float* from = ground + crossing.from;
        const float* to = ground + crossing.to;
#pragma GCC unroll 8
        for (int y = 0; y < quarter_side; ++y) {
#pragma omp simd
            for (int x = 0; x < quarter_side; ++x) {
                const float near = from[y * stride + x];
                const float shadow =
                    near - crossing.ray_height_m + (to[y * stride + x] - near) * crossing.fraction;
                float& own = top[y * quarter_side + x];
                own = shadow > own ? shadow : own;
            }
        }
    }
    for (int y = 0; enough_m.data != nullptr && y < quarter_side; ++y) {
        const float* enough = enough_m.row(y);
#pragma omp simd
        for (int x = 0; x < quarter_side; ++x) {
            float& own = top[y * quarter_side + x];
            own = own > enough[x] ? settled_m : own;
        }
    }
    quarter.top_m = top;
    quarter.update_lowest();
}

/// Shadow tops for a square of samples on one level.
class Field {
public:
    Field(int level, glm::ivec2 first, glm::ivec2 blocks)
        : level_(level), first_(first), blocks_(blocks.x, blocks.y) {}

    Grid<Block>& blocks() { return blocks_; }

    float& top_m(int x, int y) {
        Block& block = blocks_.at(x / block_side, y / block_side);
        Quarter& quarter = block.quarters[y / quarter_side % 2 * 2 + x / quarter_side % 2];
        return quarter.top_m[y % quarter_side * quarter_side + x % quarter_side];
    }

    float lowest_m() const {
        const auto lower = [](const Block& a, const Block& b) { return a.lowest_m < b.lowest_m; };
        return std::min_element(blocks_.begin(), blocks_.end(), lower)->lowest_m;
    }

    /// Follows the rays between two distances in steps. Returns whether any ground was read.
    bool march(const HeightPyramid& pyramid, const ShadowQuery& query, int first_step,
               int end_step) {
        const Ray ray(query, level_);
        bool read_any = false;
        float lowest = lowest_m();
        for (int step = first_step; step < end_step; step += leg_steps) {
            if (lowest + ray.height_after(step) > pyramid.terrain().highest_m()) {
                break;
            }
            if (march_leg(pyramid, query, ray, step, lowest)) {
                read_any = true;
                lowest = lowest_m();
            }
        }
        return read_any;
    }

private:
    bool march_leg(const HeightPyramid& pyramid, const ShadowQuery& query, const Ray& ray, int step,
                   float lowest) {
        constexpr int patch_bits = 8;
        static_assert(HeightPatch::side == 1 << patch_bits);
        const Leg leg(ray, step, leg_steps);
        std::array halves{Leg(ray, step, half_steps), Leg(ray, step + half_steps, half_steps)};
        const glm::ivec2 begin = first_ + leg.corner();
        const glm::ivec2 last =
            begin + (glm::ivec2(blocks_.width(), blocks_.height()) - 1) * block_side;
        const auto first_block = [](int from) {
            return std::max(0, (from + block_side - 1) / block_side);
        };
        bool read_any = false;
        for (int patch_y = begin.y >> patch_bits; patch_y <= last.y >> patch_bits; ++patch_y) {
            for (int patch_x = begin.x >> patch_bits; patch_x <= last.x >> patch_bits; ++patch_x) {
                const auto patch = pyramid.patch(query.grid, level_, patch_x, patch_y);
                // Ground that rises more slowly than the ray cannot catch up with it.
                if (!patch || patch->highest_m - leg.ray_height_m() <= lowest ||
                    glm::dot(Vec2(patch->steepest), glm::abs(ray.per_step)) < ray.rise_m) {
                    continue;
                }
                const glm::ivec2 corner = glm::ivec2(patch_x, patch_y) * HeightPatch::side - begin;
                const int end_x =
                    std::min(blocks_.width(), first_block(corner.x + HeightPatch::side));
                const int end_y =
                    std::min(blocks_.height(), first_block(corner.y + HeightPatch::side));
                for (int y = first_block(corner.y); y < end_y; ++y) {
                    for (int x = first_block(corner.x); x < end_x; ++x) {
                        const glm::ivec2 in_patch = glm::ivec2(x, y) * block_side - corner;
                        if (patch->highest_within_reach(in_patch) - leg.ray_height_m() >
                            blocks_.at(x, y).lowest_m) {
                            read_any |=
                                raise(query, halves, *patch, in_patch - leg.corner(), {x, y});
                        }
                    }
                }
            }
        }
        return read_any;
    }

    /// `in_patch` is where the block's first receiver is, counted from the patch.
    bool raise(const ShadowQuery& query, std::array<Leg, 2>& halves, const HeightPatch& patch,
               glm::ivec2 in_patch, glm::ivec2 place) {
        Block& block = blocks_.at(place.x, place.y);
        bool read_any = false;
        for (Leg& half : halves) {
            for (int i = 0; i < 4; ++i) {
                const glm::ivec2 from = in_patch + Block::corner_of(i) + half.corner();
                const float useful_m =
                    patch.highest_within_short_reach(from) - block.quarters[i].lowest_m;
                if (useful_m > half.ray_height_m()) {
                    const glm::ivec2 own = place * block_side + Block::corner_of(i);
                    apply(half.crossings(), useful_m, &patch.heights_m.at(from.x, from.y),
                          level_ == 0
                              ? query.enough_m.part(own.x, own.y, quarter_side, quarter_side)
                              : GridView<const float>{},
                          block.quarters[i]);
                    read_any = true;
                }
            }
        }
        block.gather_lowest();
        return read_any;
    }

    int level_;
    glm::ivec2 first_;
    Grid<Block> blocks_;
};

/// The distance, in steps of the finest level, from which `level` takes over.
double first_fine_step(int level, double post_spacing) {
    // A level that still has two samples to each post loses almost nothing, and can start sooner.
    const double spacing = std::ldexp(1.0, level);
    return level == 0 ? 0 : spacing * (2 * spacing <= post_spacing ? 128 : 512);
}

/// How many steps of the finest level it takes until every ray has left the terrain.
double steps_over_terrain(const Box& terrain, const ShadowQuery& query) {
    const Vec2 per_step = Ray(query, 0).per_step * query.grid.step;
    const Vec2 first = query.grid.at(query.first.x, query.first.y);
    const Vec2 last = first + Vec2(query.enough_m.width, query.enough_m.height) * query.grid.step;
    double steps = infinity;
    for (const int axis : {0, 1}) {
        const double room =
            per_step[axis] > 0 ? terrain.high[axis] - first[axis] : last[axis] - terrain.low[axis];
        steps = std::min(steps, room / std::max(1e-12, std::abs(per_step[axis])));
    }
    return steps;
}

/// Marches on a coarse level and raises the fine field by the result, interpolated.
void add_far_shadows(const HeightPyramid& pyramid, const ShadowQuery& query, int level,
                     int first_step, int end_step, Field& fine) {
    const glm::ivec2 size(query.enough_m.width, query.enough_m.height);
    const glm::ivec2 first = query.first >> level;
    const glm::ivec2 samples = ((query.first + size - 1) >> level) - first + 2;
    Field coarse(level, first, (samples + block_side - 1) / block_side);

    // Each coarse block starts as low as the lowest of the fine blocks that it has a part in.
    for (Block& block : coarse.blocks()) {
        block.lowest_m = settled_m;
    }
    const auto coarse_of = [&](glm::ivec2 sample) {
        return ((query.first + sample) >> level) - first;
    };
    for (int i = 0; i < int(fine.blocks().size()); ++i) {
        const glm::ivec2 corner =
            glm::ivec2(i % fine.blocks().width(), i / fine.blocks().width()) * block_side;
        const glm::ivec2 low = coarse_of(corner) / block_side;
        const glm::ivec2 high = (coarse_of(corner + block_side - 1) + 1) / block_side;
        for (const glm::ivec2 at :
             {low, high, glm::ivec2(low.x, high.y), glm::ivec2(high.x, low.y)}) {
            float& lowest = coarse.blocks().at(at.x, at.y).lowest_m;
            lowest = std::min(lowest, fine.blocks().data()[i].lowest_m);
        }
    }
    for (Block& block : coarse.blocks()) {
        for (Quarter& quarter : block.quarters) {
            quarter.top_m.fill(block.lowest_m);
            quarter.lowest_m = block.lowest_m;
        }
    }
    if (!coarse.march(pyramid, query, first_step, end_step)) {
        return;
    }

    const int mask = (1 << level) - 1;
    const float per_sample = std::ldexp(1.0F, -level);
    std::vector<float> row(samples.x);
    for (int y = 0; y < size.y; ++y) {
        const int above = coarse_of({0, y}).y;
        const float down = float((query.first.y + y) & mask) * per_sample;
        for (int x = 0; x < samples.x; ++x) {
            row[x] = coarse.top_m(x, above) +
                     (coarse.top_m(x, above + 1) - coarse.top_m(x, above)) * down;
        }
        for (int x = 0; x < size.x; ++x) {
            const float* left = &row[((query.first.x + x) >> level) - first.x];
            const float top =
                left[0] + (left[1] - left[0]) * float((query.first.x + x) & mask) * per_sample;
            float& own = fine.top_m(x, y);
            own = top > own ? top : own;
        }
    }
    update_lowest(fine.blocks());
}

}  // namespace

void cast_terrain_shadows(const HeightPyramid& pyramid, const ShadowQuery& query,
                          GridView<float> shadow_top_m) {
    if (glm::length(Vec2(query.to_sun)) < 1e-9) {
        return;
    }
    Field fine(0, query.first, glm::ivec2(shadow_top_m.width, shadow_top_m.height) / block_side);
    const auto for_each_run = [&](auto&& copy) {
        for (int y = 0; y < shadow_top_m.height; ++y) {
            for (int x = 0; x < shadow_top_m.width; x += quarter_side) {
                copy(&shadow_top_m.at(x, y), &fine.top_m(x, y));
            }
        }
    };
    for_each_run([](const float* given, float* own) {
        std::memcpy(own, given, sizeof(float) * quarter_side);
    });
    update_lowest(fine.blocks());

    const Vec2 step = query.grid.step;
    const double post_spacing = pyramid.terrain().post_spacing() / std::max(step.x, step.y);
    const double last_step = steps_over_terrain(pyramid.terrain().bounds(), query);
    constexpr int levels = 24;
    for (int level = 0; level < levels; ++level) {
        const double begin = first_fine_step(level, post_spacing);
        const double end = std::min(first_fine_step(level + 1, post_spacing), last_step);
        if (begin >= end ||
            fine.lowest_m() + Ray(query, 0).height_after(begin) > pyramid.terrain().highest_m()) {
            break;
        }
        const int first_step = int(std::ldexp(begin, -level));
        const int end_step = int(std::ceil(std::ldexp(end, -level)));
        if (level == 0) {
            fine.march(pyramid, query, first_step, end_step);
        } else {
            add_far_shadows(pyramid, query, level, first_step, end_step, fine);
        }
    }
    for_each_run([](float* given, const float* own) {
        std::memcpy(given, own, sizeof(float) * quarter_side);
    });
}

}  // namespace cesium_terrain
