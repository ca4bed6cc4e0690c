#pragma once

#include <cstdint>
#include <memory>

#include "core/cache.hpp"
#include "core/render/excerpt.hpp"

namespace cesium_terrain {

/// A square of ground heights, with bounds that let most of it be passed over unread.
struct HeightPatch {
    static constexpr int side = 256;

    /// Patches overlap, so that any square this large that starts in a patch also ends in it.
    static constexpr int reach = 34;

    /// Over such a square.
    struct Bound {
        float highest_m = -infinity;
        float steepest_x = 0;  ///< Metres from one sample to the next; infinite beside nodata.
        float steepest_y = 0;
    };

    explicit HeightPatch(const Excerpt& excerpt);

    static int stored_side();
    const Bound& bound_from(int x, int y) const { return bounds.at(x / cell, y / cell); }
    std::size_t memory_bytes() const;

    static constexpr int cell = 8;
    Grid<float> heights_m;
    Grid<Bound> bounds;
    float highest_m = -infinity;
};

/// The ground under a scene's grid and far around it, also at every coarser power of two. Patches
/// are made when first asked for. Safe to use from several threads.
class HeightPyramid {
public:
    explicit HeightPyramid(const RasterSource& terrain) : terrain_(terrain) {}

    const RasterSource& terrain() const { return terrain_; }

    /// On `level`, sample i is sample i * 2^level of `grid`. Null where there is no ground.
    std::shared_ptr<const HeightPatch> patch(const SampleWindow& grid, int level, std::int64_t x,
                                             std::int64_t y) const;

private:
    struct Key {
        Vec2 origin;
        Vec2 step;
        bool operator==(const Key&) const = default;
    };
    struct KeyHash {
        std::size_t operator()(const Key& key) const {
            return std::hash<double>()(key.origin.x + 1e5 * key.origin.y + 1e-3 * key.step.x);
        }
    };

    const RasterSource& terrain_;
    mutable Cache<Key, HeightPatch, KeyHash> cache_{std::size_t{192} << 20};
};

}  // namespace cesium_terrain
