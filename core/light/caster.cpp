#include "core/light/caster.hpp"

#include "core/base/vectorize.hpp"

namespace cesium_terrain {

VECTORIZED Box Receivers::bounds() const {
    Box box;
    for (int axis = 0; const GridView<const float>& values : {x, y, z}) {
        Interval all;
        for (int row = 0; row < values.height; ++row) {
            all.add(values.row(row), values.width);
        }
        box.low[axis] = all.low;
        box.high[axis++] = all.high;
    }
    return box.low.z <= box.high.z ? Box{box.low * unit + origin, box.high * unit + origin} : Box();
}

VECTORIZED void ShadowTops::cover(GridView<const float> heights_m, float margin_m) {
    assert(heights_m.width <= top_m.width() && heights_m.height <= top_m.height());
    for (int y = 0; y < heights_m.height; ++y) {
        const float* height = heights_m.row(y);
        float* low = top_m.row(y);
        float* high = ceiling_m.row(y);
#pragma omp simd
        for (int x = 0; x < heights_m.width; ++x) {
            low[x] = height[x] < low[x] ? height[x] : low[x];
            high[x] = height[x] + margin_m > high[x] ? height[x] + margin_m : high[x];
        }
    }
}

VECTORIZED void ShadowTops::attenuate(GridView<const float> heights_m, float softness_m,
                                      GridView<float> light) const {
    const float per_metre = 1 / std::max(softness_m, 1e-20F);
    for (int y = 0; y < light.height; ++y) {
        const float* height = heights_m.row(y);
        const float* top = top_m.row(y);
        float* share = light.row(y);
#pragma omp simd
        for (int x = 0; x < light.width; ++x) {
            share[x] *= std::min(1.0F, std::max(0.0F, 1 - (top[x] - height[x]) * per_metre));
        }
    }
}

bool Casters::attenuate(const Receivers& receivers, const LightRay& ray,
                        GridView<float> light) const {
    bool changed = false;
    for (const auto& caster : list) {
        changed |= caster->attenuate(receivers, ray, light);
    }
    return changed;
}

void Casters::raise_shadow_tops(const ReceiverGrid& grid, const Vec3& to_light,
                                ShadowTops& tops) const {
    for (const auto& caster : list) {
        caster->raise_shadow_tops(grid, to_light, tops);
    }
}

bool Casters::attenuate_rest(const Receivers& receivers, const LightRay& ray,
                             GridView<float> light) const {
    bool changed = false;
    for (const auto& caster : list) {
        changed |= !caster->has_shadow_tops() && caster->attenuate(receivers, ray, light);
    }
    return changed;
}

}  // namespace cesium_terrain
