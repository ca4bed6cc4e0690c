#pragma once

#include <cstdint>
#include <span>

#include "core/light/height_pyramid.hpp"
#include "core/light/solid_shadows.hpp"
#include "core/render/map/frame_field.hpp"
#include "core/render/rasterizer.hpp"
#include "core/render/scene.hpp"

namespace cesium_terrain {

inline constexpr int map_tile_side = batch_size;

/// What is seen from straight above at the samples of a MapTile, and one sample all around.
struct TopView {
    Vec2 shift{0};  ///< Of the samples from the pixel centres, in pixels of the tile.
    Grid<float> heights_m;
    Grid<std::uint32_t> triangles;  ///< no_triangle on the ground. Empty if no building is near.

    bool has_buildings() const { return triangles.size() > 0; }
};

/// One square of a map. Maps are always drawn in these squares, each from the scene alone, which
/// is why any window has the same bits as the whole.
class MapTile {
public:
    /// `grid` has the centres of the map's pixels; `first` is the tile's first pixel.
    MapTile(const Scene& scene, const HeightPyramid& pyramid, const SampleWindow& grid,
            glm::ivec2 first);

    const Scene& scene() const { return scene_; }
    const FrameField& frames() const { return frames_; }

    /// The tile's own samples, without those around.
    SampleWindow window() const { return padded_.part(1, 1, map_tile_side, map_tile_side); }

    /// The tile's own part of a grid that also has the samples around.
    template <class T>
    static GridView<const T> inner(const Grid<T>& padded) {
        return padded.view().part(1, 1, map_tile_side, map_tile_side);
    }

    Grid<float> ground_m() const;
    Slopes ground_slopes() const;

    /// Draws the buildings over `ground_m`.
    TopView top_view(Grid<float> ground_m, Vec2 shift = Vec2(0)) const;

    /// The metres that a triangle of the buildings gains per sample.
    glm::vec2 slope_of(std::uint32_t triangle) const;

    /// Lowers `sunlit` to 0 where it is night, and to what the terrain lets through elsewhere. All
    /// `views` share one search; `softness` blurs the edge over that many samples.
    void shade_by_terrain(const Sun& sun, std::span<const TopView> views, float softness,
                          std::span<Grid<float>> sunlit) const;

    /// Lowers `sunlit` to 0 where a building hides the sun. Returns whether any came near.
    bool shade_by_buildings(const Sun& sun, const TopView& view, Grid<float>& sunlit);

    /// 1 in the sun and 0 in any shadow.
    Grid<float> sunlit(const Sun& sun, const TopView& view);

private:
    Vec3 shadow_direction(const Sun& sun) const;
    bool mark_night(const Sun& sun, std::span<Grid<float>> sunlit) const;

    const Scene& scene_;
    const HeightPyramid& pyramid_;
    SampleWindow grid_;
    glm::ivec2 first_;
    SampleWindow padded_;
    FrameField frames_;
    SourceWindow ground_;
    SolidShadows solid_shadows_;
};

}  // namespace cesium_terrain
