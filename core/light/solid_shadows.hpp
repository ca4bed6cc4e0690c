#pragma once

#include <array>
#include <vector>

#include "core/base/grid.hpp"
#include "core/city/solids.hpp"

namespace cesium_terrain {

/// Metres across the sun's rays, up across them, and towards the sun.
struct SunSpace {
    glm::dmat3 from_scene;
    Vec3 origin;

    /// `metres_per_unit` takes a step in the scene to east, north and up, as `to_sun` is given.
    static SunSpace facing(const Vec3& to_sun, const glm::dmat3& metres_per_unit,
                           const Vec3& origin);

    Vec3 of(const Vec3& point) const { return from_scene * (point - origin); }
    Box of(const Box& box) const;
};

/// Points that shadows may fall on, as offsets from a SunSpace's origin. Neighbours in the grids
/// should be near each other. Sides are multiples of 8; a z of NaN is no point.
struct Receivers {
    GridView<const float> x;
    GridView<const float> y;
    GridView<const float> z;
    Vec3 unit{1};  ///< What 1 in each grid is in the scene.
};

/// Exact shadows of triangles. Each is tested against the receivers themselves, as in the irregular
/// z-buffer (Johnson and others, 2005), so there is no shadow map to alias and no bias to tune.
class SolidShadows {
public:
    /// Sets `sunlit` to 0 wherever one of the solids hides the sun. Returns whether any came near.
    bool cast(const Solids& solids, const SunSpace& space, const Receivers& receivers,
              GridView<float> sunlit);

private:
    static constexpr int side = 8;

    struct Block {
        std::array<float, std::size_t{side} * side> across, up, depth, sunlit;
    };

    /// Of the lit points of some blocks, one array for each side.
    struct Bounds {
        std::vector<float> least_across, most_across, least_up, most_up, least_depth;
        std::vector<int> block;

        void resize(std::size_t count);

        /// Calls `visit(i)` for those that something in `caster` could shade.
        template <class Visit>
        void for_each_under(const Box& caster, Visit&& visit) const;
    };

    void load(const SunSpace& space, const Receivers& receivers, GridView<const float> sunlit);
    void cast(const Mesh& mesh, const SolidPiece& piece, const SunSpace& space);
    void cast(std::array<Vec3, 3> corners, Sides sides);

    std::vector<Block> blocks_;
    Bounds all_;
    Bounds near_;  ///< Those under the current solid.
    float tolerance_m_ = 0;
};

}  // namespace cesium_terrain
