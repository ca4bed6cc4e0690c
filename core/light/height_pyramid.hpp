#pragma once

#include <cstdint>
#include <memory>

#include "core/base/cache.hpp"
#include "core/terrain/source_window.hpp"

namespace cesium_terrain {

/// A square of ground heights, with bounds that let most of it be passed over unread.
struct HeightPatch {
    static constexpr int side = 256;

    /// Patches overlap, so that any square this large that starts in a patch also ends in it.
    static constexpr int reach = 34;
    static constexpr int short_reach = 18;
    static constexpr int stored_side = 296;

    explicit HeightPatch(const SourceWindow& source_window);

    std::size_t memory_bytes() const;

    /// No less than the highest ground in the square of `reach`, or `short_reach`, from a sample.
    float highest_within_reach(glm::ivec2 from) const {
        return highest_in_reach.at(from.x / cell, from.y / cell);
    }
    float highest_within_short_reach(glm::ivec2 from) const {
        return highest_in_short_reach.at(from.x / cell, from.y / cell);
    }

    static constexpr int cell = 4;
    Grid<float> heights_m;
    Grid<float> highest_in_reach;
    Grid<float> highest_in_short_reach;
    float highest_m = -infinity;

    /// The most metres between neighbours along x and along y; infinite if there is nodata.
    glm::vec2 steepest{infinity};
};

/// The ground under a scene's grid and far around it, also at every coarser power of two. Patches
/// are made when first asked for. Safe to use from several threads.
class HeightPyramid {
public:
    explicit HeightPyramid(const HeightField& terrain) : terrain_(terrain) {}

    const HeightField& terrain() const { return terrain_; }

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

    const HeightField& terrain_;
    mutable Cache<Key, HeightPatch, KeyHash> cache_{std::size_t{192} << 20};
};

}  // namespace cesium_terrain
