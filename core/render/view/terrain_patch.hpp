// The shape of a view's ground, in patches. A view's raster space has
// the posts of Cesium's geographic level 0 for pixels: 64 to 180 degrees of the World's graticule.
#pragma once

#include "core/geo/tiling.hpp"
#include "core/render/scene.hpp"
#include "core/render/view/camera.hpp"
#include "core/render/view/patch_voids.hpp"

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

/// The frame of a patch's samples at a latitude, taking the Earth for a sphere.
GroundFrame patch_frame(const SampleWindow& window, double lat_deg);

/// The ground of one geographic tile: a grid of triangles with a skirt, which hides the cracks
/// towards coarser neighbours.
struct PatchShape {
    /// No patch has so many triangles, its cut ones included.
    static constexpr std::uint32_t most_triangles = 8192;

    static constexpr int coarsest = 3;

    TileKey key;
    Grid<float> heights_m;  ///< For each texel.
    float lowest_m = infinity;
    float highest_m = -infinity;

    /// In world space: the grid's, the skirt's, and then those where the ground ends. NaN where
    /// there is no ground.
    std::vector<Vec3> vertices;
    std::vector<TriangleIndices>
        cut_triangles;             ///< What is left of those in which the ground ends.
    std::vector<Vec2> cut_texels;  ///< Of the vertices there.
    Segments edges;                ///< Along that end.

    PatchShape(const Scene& scene, const World& world, const PatchVoids& voids, const TileKey& key);

    bool has_ground() const { return lowest_m <= highest_m; }
    std::size_t memory_bytes() const {
        return heights_m.size() * sizeof(float) + vertices.size() * sizeof(Vec3);
    }

    static SampleWindow window_of(const TileKey& key);

    /// The same for every patch: the grid's triangles, then the skirt's. Each step of `coarseness`
    /// leaves out every other row and column.
    static std::span<const TriangleIndices> triangles(int coarseness = 0);
    /// The cut triangles are numbered after those.
    const TriangleIndices& triangle(int coarseness, std::uint32_t index) const {
        const auto whole = triangles(coarseness);
        return index < whole.size() ? whole[index] : cut_triangles[index - whole.size()];
    }
    /// The most that moves no vertex by more than a third of a pixel.
    int coarseness_for(const Camera& camera) const;
    Vec2 texel_of(std::uint32_t vertex) const;
    /// Whether two triangles lie in the same cell or in two that touch, going by their numbers.
    static bool are_neighbours(std::uint32_t a, std::uint32_t b) {
        const int apart = std::abs(int(a - b));
        return std::min(apart, std::abs(apart - 2 * patch_cells)) <= 3;
    }

private:
    void cut_where_ground_ends(const World& world, const SourceWindow& ground);
    double error_m(int coarseness) const;

    std::array<double, coarsest + 1> errors_m_{};
};

}  // namespace cesium_terrain
