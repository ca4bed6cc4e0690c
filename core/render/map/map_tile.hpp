// One square of a map: its ground, its buildings from above, and its light. Maps are always drawn
// in these squares, each from the scene alone, which is why any window has the same bits as the
// whole.
#pragma once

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

/// Draws solids over `ground_m`, which has the samples of `window`.
TopView top_view_of(const Solids& solids, const SampleWindow& window, Grid<float> ground_m,
                    Vec2 shift, bool with_trees);

class MapTile {
public:
    /// `grid` has the centres of the map's pixels; `first` is the tile's first pixel.
    MapTile(const Scene& scene, const SampleWindow& grid, glm::ivec2 first)
        : MapTile(scene, scene.look, grid, first) {}
    /// The frames of an animation each have a look of their own.
    MapTile(const Scene& scene, const Look& look, const SampleWindow& grid, glm::ivec2 first);

    const Scene& scene() const { return scene_; }
    const Look& look() const { return look_; }
    const FrameField& frames() const { return frames_; }

    /// The tile's own samples, without those around.
    SampleWindow window() const { return padded_.part(1, 1, map_tile_side, map_tile_side); }

    /// The tile's own part of a grid that also has the samples around.
    template <class T>
    static GridView<const T> inner(const Grid<T>& padded) {
        return padded.view().part(1, 1, map_tile_side, map_tile_side);
    }

    /// With the samples around, as are the next three.
    const SampleWindow& padded_window() const { return padded_; }
    const SourceWindow& ground_posts() const { return ground_; }
    Grid<float> ground_m() const;
    Slopes ground_slopes() const;

    /// Draws the scene's buildings over `ground_m`. Light is measured on these, under any trees.
    TopView top_view(Grid<float> ground_m) const {
        return top_view(std::move(ground_m), scene_.solids, Vec2(0), false);
    }
    TopView top_view(Grid<float> ground_m, const Solids& solids, Vec2 shift,
                     bool with_trees) const {
        return top_view_of(solids, padded_, std::move(ground_m), shift, with_trees);
    }

    /// The metres that a triangle of the buildings gains per sample.
    glm::vec2 slope_of(std::uint32_t triangle) const;

    /// The samples of `view`, as a block to ask the scene's casters about.
    Receivers receivers(const TopView& view) const;
    const ReceiverGrid& grid() const { return grid_; }
    /// As in Receivers.
    glm::dmat3 metres_per_unit() const {
        return glm::dmat3(grid_.frame.scaled(1.0 / padded_.step).metres_per_pixel);
    }

    /// The ray along which shadows are traced throughout the tile. It is above the horizon.
    LightRay shadow_ray(const Sun& sun) const;

    /// Sets `light` to 0 where it is night. Returns whether it is day anywhere.
    bool mark_night(const Sun& sun, Grid<float>& light) const;

    /// The share of the sun's direct light that reaches each sample.
    Grid<float> sunlit(const Sun& sun, const TopView& view) const;

private:
    const Scene& scene_;
    const Look& look_;
    SampleWindow padded_;
    FrameField frames_;
    ReceiverGrid grid_;
    SourceWindow ground_;
};

}  // namespace cesium_terrain
