#include "core/light/penumbra.hpp"

#include "core/base/vectorize.hpp"

namespace cesium_terrain {
namespace {

/// The direction, raised in the sky by a small angle but kept over the horizon.
Vec3 raised(const Vec3& direction, double angle_rad) {
    const double level = glm::length(Vec2(direction));
    return glm::normalize(
        Vec3(Vec2(direction) * (1 - angle_rad * direction.z / std::max(level, 0.1)),
             std::max(1e-3, direction.z + angle_rad * level)));
}

VECTORIZED bool is_any_above(const Grid<float>& heights_m, const Grid<float>& others_m) {
    int found = 0;
    for (std::size_t i = 0; i < heights_m.size(); ++i) {
        found |= int(heights_m.data()[i] > others_m.data()[i]);
    }
    return found != 0;
}

}  // namespace

LightRay with_sun_disc(const LightRay& to_centre) {
    return {raised(to_centre.to_light, sun_disc_rad / 2), to_centre.in_leaf, sun_disc_rad};
}

SoftShadowTops::SoftShadowTops(const Casters& casters, const ReceiverGrid& grid, const Vec3& to_sun,
                               const ShadowTops& lowest, float least_apart_m) {
    // Under a high sun, the terrain's shadows are too short to show a penumbra.
    const double disc_rad = sun_disc_rad * (1 - glm::smoothstep(0.4, 0.55, to_sun.z));
    const auto tops_for = [&](double discs_up, bool is_exact_at_any_height) {
        ShadowTops tops = lowest;
        if (is_exact_at_any_height) {
            tops.ceiling_m.view().fill(infinity);
        }
        casters.raise_shadow_tops(grid, raised(to_sun, discs_up * disc_rad), tops);
        return std::move(tops.top_m);
    };
    top_m = tops_for(-0.5, disc_rad > 0);
    umbra_m = top_m;
    if (disc_rad == 0 || !is_any_above(top_m, lowest.top_m)) {
        std::ranges::for_each(umbra_m, [=](float& height_m) { height_m -= least_apart_m; });
        return;
    }
    // A top is never lower than the ground. Where the umbra's would be, it is extrapolated from the
    // top for a sun that is lower by one more disc.
    const Grid<float> inner_m = tops_for(0.5, false);
    const Grid<float> outer_m = tops_for(-1.5, true);
    for (std::size_t i = 0; i < top_m.size(); ++i) {
        const float own_m = top_m.data()[i];
        const float found_m = inner_m.data()[i] > lowest.top_m.data()[i]
                                  ? std::min(own_m, inner_m.data()[i])
                                  : own_m - std::max(0.0F, outer_m.data()[i] - own_m);
        umbra_m.data()[i] = std::min(found_m, own_m - least_apart_m);
    }
}

VECTORIZED void SoftShadowTops::attenuate(GridView<const float> heights_m,
                                          GridView<float> light) const {
    for (int y = 0; y < light.height; ++y) {
        const float *height = heights_m.row(y), *top = top_m.row(y), *umbra = umbra_m.row(y);
        float* share = light.row(y);
#pragma omp simd
        for (int x = 0; x < light.width; ++x) {
            share[x] *= share_in_penumbra(height[x], top[x], umbra[x]);
        }
    }
}

}  // namespace cesium_terrain
