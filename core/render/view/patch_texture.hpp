// How the patches of a view's ground look. What holds for more than one frame is kept.
#pragma once

#include "core/base/cache.hpp"
#include "core/light/penumbra.hpp"
#include "core/render/sky_light.hpp"
#include "core/render/view/terrain_patch.hpp"

namespace cesium_terrain {

/// All that does not depend on the sun.
struct PatchMaterial {
    enum Part { red, green, blue, gloss, normal_x, normal_y, normal_z, open_sky, parts };
    using Texel = std::array<float, parts>;

    Grid<Texel> texels;

    std::size_t memory_bytes() const { return texels.size() * sizeof(Texel); }
};

/// The sunlight that the casters with shadow tops leave to a patch.
struct PatchSunlight {
    Grid<float> shares;   ///< Empty if all are 1.
    SoftShadowTops tops;  ///< Empty if they shade none of the ground.

    std::size_t memory_bytes() const {
        return (shares.size() + 2 * tops.top_m.size()) * sizeof(float);
    }
};

/// The memory of a PatchTexture.
struct PatchTexels {
    const PatchMaterial::Texel* material = nullptr;
    const float* lit = nullptr;  ///< Null if all are in the sun.

    /// Bilinear. Returns the share of the sun.
    float blend_at(glm::vec2 place, PatchMaterial::Texel& blended) const {
        // With its arguments in this order, max() turns NaN into 0.
        const float x = std::min(std::max(0.0F, place.x), patch_texels - 1e-3F);
        const float y = std::min(std::max(0.0F, place.y), patch_texels - 1e-3F);
        constexpr int stride = patch_texels + 1;
        const float across = x - float(int(x));
        const float down = y - float(int(y));
        const auto blend = [=](float north_west, float north_east, float south_west,
                               float south_east) {
            const float upper = north_west + (north_east - north_west) * across;
            return upper + (south_west + (south_east - south_west) * across - upper) * down;
        };
        const int first = int(y) * stride + int(x);
        const PatchMaterial::Texel* texel = material + first;
#pragma omp simd
        for (int i = 0; i < PatchMaterial::parts; ++i) {
            blended[i] = blend(texel[0][i], texel[1][i], texel[stride][i], texel[stride + 1][i]);
        }
        return lit == nullptr ? 1
                              : blend(lit[first], lit[first + 1], lit[first + stride],
                                      lit[first + stride + 1]);
    }
};

struct PatchTexture {
    std::shared_ptr<const PatchMaterial> material;
    std::shared_ptr<const PatchSunlight> sunlight;

    PatchTexels texels() const { return {material->texels.data(), sunlight->shares.data()}; }
};

class PatchTextures {
public:
    PatchTextures(const Scene& scene, const World& world, const Context& context);

    /// `to_sun` is in world space. For any thread.
    PatchTexture of(const PatchShape& shape, const Vec3& to_sun) const;

    /// For when the sun has moved.
    void forget_sunlight() const { sunlight_.shrink_to(0); }

private:
    PatchMaterial material_of(const PatchShape& shape) const;
    PatchSunlight sunlight_on(const PatchShape& shape, const Vec3& to_sun) const;
    Grid<float> sky_over(const TileKey& key) const;

    const Scene& scene_;
    const World& world_;
    mutable Cache<TileKey, PatchMaterial, TileKeyHash> materials_;
    mutable Cache<TileKey, PatchSunlight, TileKeyHash> sunlight_;
    mutable Cache<TileKey, SkyOverGround, TileKeyHash> skies_;
};

}  // namespace cesium_terrain
