// The ground's heights on a grid and at every coarser power of two, for the terrain caster's rays.
#pragma once

#include "core/base/cache.hpp"
#include "core/base/context.hpp"
#include "core/terrain/source_window.hpp"

namespace cesium_terrain {

/// A square of ground heights, with bounds that let rays pass over most of it without reading it.
struct HeightPatch {
    static constexpr int side = 256;
    static constexpr int cell = 4;  ///< Bounds are kept for squares of this many samples.

    /// Patches overlap, so that a square window of these sides that starts in one also ends in it.
    static constexpr int wide_window = 34;
    static constexpr int narrow_window = 18;
    static constexpr int stored_side = 296;

    Grid<float> heights_m;
    Grid<float> wide_maxima_m, narrow_maxima_m;  ///< Of the windows that start in each cell.
    float highest_m = -infinity;

    /// The most metres between neighbours along x and along y. It is infinite if there is nodata.
    glm::vec2 steepest{infinity};

    explicit HeightPatch(const SourceWindow& source_window);

    std::size_t memory_bytes() const {
        return (heights_m.size() + wide_maxima_m.size() + narrow_maxima_m.size()) * sizeof(float);
    }

    /// No ground is higher in the window whose first sample is `from`.
    float highest_in_wide_window(glm::ivec2 from) const {
        return wide_maxima_m.at(from.x / cell, from.y / cell);
    }
    float highest_in_narrow_window(glm::ivec2 from) const {
        return narrow_maxima_m.at(from.x / cell, from.y / cell);
    }
};

/// Patches are made when they are first asked for. It is safe to use from several threads.
class HeightPyramid {
public:
    HeightPyramid(const HeightField& terrain, const Context& context)
        : terrain_(terrain), cache_(context.memory_share(3.0 / 8)) {}

    const HeightField& terrain() const { return terrain_; }

    /// On `level`, sample i is sample i * 2^level of `grid`. Null where there is no ground.
    std::shared_ptr<const HeightPatch> patch(const SampleWindow& grid, int level, std::int64_t x,
                                             std::int64_t y) const;

    /// Copies the heights of the finest level from the sample `first` on. NaN where there is none.
    void read(const SampleWindow& grid, glm::ivec2 first, GridView<float> heights_m) const;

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
    mutable Cache<Key, HeightPatch, KeyHash> cache_;
};

}  // namespace cesium_terrain
