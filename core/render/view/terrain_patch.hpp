// The ground of a view, in patches that each have a shape and a texture. A view's raster space has
// the posts of Cesium's geographic level 0 for pixels: 64 to 180 degrees of the World's graticule.
#pragma once

#include "core/geo/tiling.hpp"
#include "core/render/scene.hpp"
#include "core/render/view/camera.hpp"

namespace cesium_terrain {

inline constexpr int patch_texels = 64;
inline constexpr int patch_cells = 32;

inline Vec2 raster_to_graticule(Vec2 place) {
    return Vec2(-180, 90) + place * Vec2(1, -1) * (180.0 / patch_texels);
}
inline Vec2 raster_to_degrees(const World& world, Vec2 place) {
    return world.from_graticule(raster_to_graticule(place));
}
inline Vec2 degrees_to_raster(const World& world, Vec2 lon_lat) {
    return (world.to_graticule(lon_lat) - Vec2(-180, 90)) * Vec2(1, -1) / (180.0 / patch_texels);
}

/// The ground of one geographic tile: a grid of triangles with a skirt, which hides the cracks
/// towards coarser neighbours.
struct PatchShape {
    TileKey key;
    Grid<float> heights_m;       ///< For each texel.
    std::vector<Vec3> vertices;  ///< In world space. NaN where there is no ground.
    float lowest_m = infinity;
    float highest_m = -infinity;

    PatchShape(const Scene& scene, const World& world, const TileKey& key);

    bool has_ground() const { return lowest_m <= highest_m; }
    std::size_t memory_bytes() const {
        return heights_m.size() * sizeof(float) + vertices.size() * sizeof(Vec3);
    }

    static SampleWindow window_of(const TileKey& key);

    /// The same for every patch: the grid's triangles, then the skirt's.
    static std::span<const TriangleIndices> triangles();
    static Vec2 texel_of(std::uint32_t vertex);
    /// Whether two triangles lie in the same cell or in two that touch, going by their numbers.
    static bool are_neighbours(std::uint32_t a, std::uint32_t b) {
        const int apart = std::abs(int(a - b));
        return std::min(apart, std::abs(apart - 2 * patch_cells)) <= 3;
    }
};

/// A patch's material, and the sunlight that the casters with shadow tops leave it.
struct PatchTexture {
    enum Part { red, green, blue, gloss, normal_x, normal_y, normal_z, sunlit, parts };
    using Texel = std::array<float, parts>;

    Grid<Texel> texels;
    Grid<float> shadow_top_m;  ///< See ShadowTops. Empty without shadows.

    /// `to_sun` is in world space. Shadow tops are exact up to `tallest_m` over the ground.
    PatchTexture(const Scene& scene, const World& world, const PatchShape& shape,
                 const Vec3& to_sun, float tallest_m);

    /// Bilinear, at a place from 0 to under patch_texels.
    void blend_at(float x, float y, Texel& blended) const {
        const float across = x - float(int(x));
        const float down = y - float(int(y));
        const Texel* top = &texels.at(int(x), int(y));
        const Texel* bottom = top + texels.width();
#pragma omp simd
        for (int i = 0; i < parts; ++i) {
            const float upper = top[0][i] + (top[1][i] - top[0][i]) * across;
            const float lower = bottom[0][i] + (bottom[1][i] - bottom[0][i]) * across;
            blended[i] = upper + (lower - upper) * down;
        }
    }
};

}  // namespace cesium_terrain
