// Shadows for pictures, which soften with distance because the sun is a disc and not a point.
#pragma once

#include "core/light/caster.hpp"

namespace cesium_terrain {

inline constexpr float sun_disc_rad = 0.0093F;

/// The ray to the sun's upper edge, and the size of its disc.
LightRay with_sun_disc(const LightRay& to_centre);

/// The share of the sun at a height, in a shadow that deepens from `top_m` down to `umbra_m`.
inline float share_in_penumbra(float height_m, float top_m, float umbra_m) {
    return std::min(1.0F,
                    std::max(0.0F, 1 - (top_m - height_m) / std::max(1e-6F, top_m - umbra_m)));
}

/// ShadowTops for the whole of the sun's disc.
struct SoftShadowTops {
    Grid<float> top_m;    ///< Above this, all of the disc is seen.
    Grid<float> umbra_m;  ///< Below this, none of it is.

    SoftShadowTops() = default;

    /// `lowest` covers the receivers. The two heights are at least `least_apart_m` apart.
    SoftShadowTops(const Casters& casters, const ReceiverGrid& grid, const Vec3& to_sun,
                   const ShadowTops& lowest, float least_apart_m);

    void attenuate(GridView<const float> heights_m, GridView<float> light) const;
};

}  // namespace cesium_terrain
