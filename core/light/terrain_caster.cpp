// A ray's stencil is applied to blocks of receivers with vector instructions, one segment of the
// ray at a time. Bounds on the ground's height and steepness cull most segments without reading it.

#include "core/light/terrain_caster.hpp"

#include <cstring>

#include "core/base/vectorize.hpp"
#include "core/light/ray_stencil.hpp"
#include "core/light/scattered_shadows.hpp"

namespace cesium_terrain {
namespace {

constexpr int block_side = receiver_multiple;
constexpr int segment_steps = 16;
static_assert(block_side + segment_steps + 2 <= HeightPatch::wide_window);

/// What is not culled is tested again, by quarters of the block and halves of the segment.
constexpr int quarter_side = block_side / 2;
constexpr int half_steps = segment_steps / 2;
static_assert(quarter_side + half_steps + 2 <= HeightPatch::narrow_window);

/// One search for shadow tops.
struct Search {
    const HeightPyramid& pyramid;
    const ReceiverGrid& grid;
    Vec3 to_light;
    GridView<const float> ceiling_m;

    GridRay ray(int level) const { return {grid.frame, to_light, level}; }
    glm::ivec2 size() const { return {ceiling_m.width, ceiling_m.height}; }
};

/// A square of shadow tops. A shadow that is lower than the lowest of them changes nothing.
struct Quarter {
    std::array<float, std::size_t{quarter_side} * quarter_side> top_m;
    float lowest_m;

    void update_lowest() {
        lowest_m = Interval{.low = ShadowTops::above_all_m}.add(top_m.data(), top_m.size()).low;
    }
};

struct Block {
    std::array<Quarter, 4> quarters;
    float lowest_m = ShadowTops::above_all_m;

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

/// Raises the quarter's tops by the ground at each crossing, until the ray is `clear_m` above its
/// receiver. A top that passes `ceiling_m`, which may be null, goes above all, so that it no longer
/// keeps the quarter from being culled.
VECTORIZED void apply_stencil(std::span<const Crossing> crossings, float clear_m,
                              const float* ground, GridView<const float> ceiling_m,
                              Quarter& quarter) {
    constexpr int stride = HeightPatch::stored_side;
    auto tops = quarter.top_m;
    for (const Crossing crossing : crossings) {
        if (crossing.ray_height_m >= clear_m) {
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
                float& top = tops[y * quarter_side + x];
                top = shadow > top ? shadow : top;
            }
        }
    }
    for (int y = 0; ceiling_m.data != nullptr && y < quarter_side; ++y) {
        const float* ceiling = ceiling_m.row(y);
#pragma omp simd
        for (int x = 0; x < quarter_side; ++x) {
            float& top = tops[y * quarter_side + x];
            top = top > ceiling[x] ? ShadowTops::above_all_m : top;
        }
    }
    quarter.top_m = tops;
    quarter.update_lowest();
}

/// The shadow tops of a rectangle of samples on one level of the pyramid, stored block by block.
struct LevelTops {
    const Search& search;
    int level;
    glm::ivec2 first;
    Grid<Block> blocks;

    float& top_m(int x, int y) {
        Block& block = blocks.at(x / block_side, y / block_side);
        Quarter& quarter = block.quarters[y / quarter_side % 2 * 2 + x / quarter_side % 2];
        return quarter.top_m[y % quarter_side * quarter_side + x % quarter_side];
    }

    float lowest_m() const {
        return std::ranges::min_element(blocks, {}, &Block::lowest_m)->lowest_m;
    }

    /// Follows the rays between two distances in steps. Returns whether any ground was read.
    bool march(int first_step, int end_step) {
        const GridRay ray = search.ray(level);
        bool read_any = false;
        float lowest = lowest_m();
        for (int step = first_step; step < end_step; step += segment_steps) {
            if (lowest + ray.height_after(step) > search.pyramid.terrain().highest_m()) {
                break;
            }
            if (march_segment(ray, step, lowest)) {
                read_any = true;
                lowest = lowest_m();
            }
        }
        return read_any;
    }

    /// Visits the patches under one segment of all the rays, and the blocks that start in each.
    bool march_segment(const GridRay& ray, int step, float lowest) {
        constexpr int patch_bits = 8;
        static_assert(HeightPatch::side == 1 << patch_bits);
        const RaySegment segment(ray, step, segment_steps);
        std::array halves{RaySegment(ray, step, half_steps),
                          RaySegment(ray, step + half_steps, half_steps)};
        const glm::ivec2 count(blocks.width(), blocks.height());
        const glm::ivec2 begin = first + segment.corner();
        const glm::ivec2 last = begin + (count - 1) * block_side;
        const auto first_block_from = [&](glm::ivec2 sample) {
            return glm::clamp((sample + block_side - 1) / block_side, glm::ivec2(0), count);
        };
        bool read_any = false;
        for (int patch_y = begin.y >> patch_bits; patch_y <= last.y >> patch_bits; ++patch_y) {
            for (int patch_x = begin.x >> patch_bits; patch_x <= last.x >> patch_bits; ++patch_x) {
                const auto patch =
                    search.pyramid.patch(search.grid.samples, level, patch_x, patch_y);
                // Ground that rises more slowly than the ray cannot catch up with it.
                if (!patch || patch->highest_m - segment.start_height_m() <= lowest ||
                    glm::dot(Vec2(patch->steepest), glm::abs(ray.per_step)) < ray.rise_m) {
                    continue;
                }
                const glm::ivec2 corner = glm::ivec2(patch_x, patch_y) * HeightPatch::side - begin;
                const glm::ivec2 from = first_block_from(corner);
                const glm::ivec2 end = first_block_from(corner + HeightPatch::side);
                for (int y = from.y; y < end.y; ++y) {
                    for (int x = from.x; x < end.x; ++x) {
                        const glm::ivec2 in_patch = glm::ivec2(x, y) * block_side - corner;
                        if (patch->highest_in_wide_window(in_patch) - segment.start_height_m() >
                            blocks.at(x, y).lowest_m) {
                            read_any |= raise({x, y}, halves, *patch, in_patch - segment.corner());
                        }
                    }
                }
            }
        }
        return read_any;
    }

    /// Raises the block at `place`, whose first receiver is at `in_patch`, counted from the patch.
    bool raise(glm::ivec2 place, std::array<RaySegment, 2>& halves, const HeightPatch& patch,
               glm::ivec2 in_patch) {
        Block& block = blocks.at(place.x, place.y);
        bool read_any = false;
        for (RaySegment& half : halves) {
            for (int i = 0; i < 4; ++i) {
                const glm::ivec2 from = in_patch + Block::corner_of(i) + half.corner();
                const float clear_m =
                    patch.highest_in_narrow_window(from) - block.quarters[i].lowest_m;
                if (clear_m > half.start_height_m()) {
                    const glm::ivec2 at = place * block_side + Block::corner_of(i);
                    const auto ceiling_m =
                        level == 0 ? search.ceiling_m.part(at.x, at.y, quarter_side, quarter_side)
                                   : GridView<const float>{};
                    apply_stencil(half.crossings(), clear_m, &patch.heights_m.at(from.x, from.y),
                                  ceiling_m, block.quarters[i]);
                    read_any = true;
                }
            }
        }
        block.gather_lowest();
        return read_any;
    }
};

/// The distance, in steps of the finest level, from which `level` takes over.
double first_fine_step(int level, double post_spacing) {
    // A level that still has two samples to each post loses almost nothing, and can start sooner.
    const double spacing = std::ldexp(1.0, level);
    return level == 0 ? 0 : spacing * (2 * spacing <= post_spacing ? 128 : 512);
}

/// How many steps of the finest level it takes until every ray has left the terrain.
double steps_over_terrain(const Search& search) {
    const Box terrain = search.pyramid.terrain().bounds();
    const SampleWindow& samples = search.grid.samples;
    const Vec2 per_step = search.ray(0).per_step * samples.step;
    const Vec2 first = samples.at(search.grid.first.x, search.grid.first.y);
    const Vec2 last = first + Vec2(search.size()) * samples.step;
    double steps = infinity;
    for (const int axis : {0, 1}) {
        const double room =
            per_step[axis] > 0 ? terrain.high[axis] - first[axis] : last[axis] - terrain.low[axis];
        steps = std::min(steps, room / std::max(1e-12, std::abs(per_step[axis])));
    }
    return steps;
}

/// Marches on a coarse level, and raises the fine tops by the result, interpolated.
void add_far_shadows(int level, int first_step, int end_step, LevelTops& fine) {
    const glm::ivec2 size = fine.search.size();
    const glm::ivec2 first = fine.first >> level;
    const auto coarse_of = [&](glm::ivec2 at) { return ((fine.first + at) >> level) - first; };
    const glm::ivec2 samples = coarse_of(size - 1) + 2;
    const glm::ivec2 count = (samples + block_side - 1) / block_side;
    LevelTops coarse{fine.search, level, first, {count.x, count.y}};

    // Each coarse block starts as low as the lowest of the fine blocks that it overlaps.
    for (int i = 0; i < int(fine.blocks.size()); ++i) {
        const glm::ivec2 corner =
            glm::ivec2(i % fine.blocks.width(), i / fine.blocks.width()) * block_side;
        const glm::ivec2 low = coarse_of(corner) / block_side;
        const glm::ivec2 high = (coarse_of(corner + block_side - 1) + 1) / block_side;
        for (const auto at : {low, high, glm::ivec2(low.x, high.y), glm::ivec2(high.x, low.y)}) {
            float& lowest = coarse.blocks.at(at.x, at.y).lowest_m;
            lowest = std::min(lowest, fine.blocks.data()[i].lowest_m);
        }
    }
    for (Block& block : coarse.blocks) {
        for (Quarter& quarter : block.quarters) {
            quarter.top_m.fill(block.lowest_m);
            quarter.lowest_m = block.lowest_m;
        }
    }
    if (!coarse.march(first_step, end_step)) {
        return;
    }

    const int mask = (1 << level) - 1;
    const float per_sample = std::ldexp(1.0F, -level);
    std::vector<float> row(samples.x);
    for (int y = 0; y < size.y; ++y) {
        const int above = coarse_of({0, y}).y;
        const float down = float((fine.first.y + y) & mask) * per_sample;
        for (int x = 0; x < samples.x; ++x) {
            row[x] = coarse.top_m(x, above) +
                     (coarse.top_m(x, above + 1) - coarse.top_m(x, above)) * down;
        }
        for (int x = 0; x < size.x; ++x) {
            const float* left = &row[coarse_of({x, y}).x];
            const float shadow =
                left[0] + (left[1] - left[0]) * float((fine.first.x + x) & mask) * per_sample;
            float& top = fine.top_m(x, y);
            top = shadow > top ? shadow : top;
        }
    }
    update_lowest(fine.blocks);
}

class TerrainCaster final : public Caster {
public:
    TerrainCaster(const HeightField& terrain, const Context& context)
        : terrain_(terrain), pyramid_(terrain, context) {}

    bool attenuate(const Receivers& receivers, const LightRay& ray,
                   GridView<float> light) const override {
        const Vec3& to_light = ray.to_light;
        if (receivers.grid == nullptr) {
            return attenuate_scattered(*this, pyramid_, receivers, to_light, light);
        }
        ShadowTops tops(light.width, light.height);
        tops.cover(receivers.z, 0);
        raise_shadow_tops(*receivers.grid, to_light, tops);
        tops.attenuate(receivers.z, 0, light);
        return true;
    }

    bool has_shadow_tops() const override { return true; }

    void raise_shadow_tops(const ReceiverGrid& grid, const Vec3& to_light,
                           ShadowTops& tops) const override {
        const Search search{pyramid_, grid, to_light, tops.ceiling_m.view().read_only()};
        const glm::ivec2 size = search.size();
        assert(to_light.z > 0 && size % block_side == glm::ivec2(0));
        if (glm::length(Vec2(to_light)) < 1e-9) {
            return;
        }
        LevelTops fine{search, 0, grid.first, {size.x / block_side, size.y / block_side}};
        const auto copy_tops = [&](bool inwards) {
            for (int y = 0; y < size.y; ++y) {
                for (int x = 0; x < size.x; x += quarter_side) {
                    float *inner = &fine.top_m(x, y), *outer = &tops.top_m.at(x, y);
                    std::memcpy(inwards ? inner : outer, inwards ? outer : inner,
                                sizeof(float) * quarter_side);
                }
            }
        };
        copy_tops(true);
        update_lowest(fine.blocks);

        const Vec2 step = grid.samples.step;
        const double post_spacing = terrain_.post_spacing() / std::max(step.x, step.y);
        const double last_step = steps_over_terrain(search);
        constexpr int levels = 24;
        for (int level = 0; level < levels; ++level) {
            const double begin = first_fine_step(level, post_spacing);
            const double end = std::min(first_fine_step(level + 1, post_spacing), last_step);
            if (begin >= end ||
                fine.lowest_m() + search.ray(0).height_after(begin) > terrain_.highest_m()) {
                break;
            }
            const int first_step = int(std::ldexp(begin, -level));
            const int end_step = int(std::ceil(std::ldexp(end, -level)));
            if (level == 0) {
                fine.march(first_step, end_step);
            } else {
                add_far_shadows(level, first_step, end_step, fine);
            }
        }
        copy_tops(false);
    }

private:
    const HeightField& terrain_;
    HeightPyramid pyramid_;
};

}  // namespace

std::unique_ptr<const Caster> terrain_caster(const HeightField& terrain, const Context& context) {
    return std::make_unique<TerrainCaster>(terrain, context);
}

}  // namespace cesium_terrain
