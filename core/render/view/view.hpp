#pragma once

#include "core/render/view/crease_edges.hpp"
#include "core/render/view/terrain_detail.hpp"
#include "core/render/view/tile_shader.hpp"

namespace cesium_terrain {

enum class Style { outlined, filled, wireframe };

struct ViewStyle {
    Style style = Style::outlined;
    bool antialias = true;
    double haze = 1;  ///< 0 for none.
    double outline_width_px = 0.7;
    double line_width_px = 3;
    Colour line_colour{1};
};

/// Draws a scene through any number of cameras. The scene's rasters are in the coordinates of
/// terrain_patch.hpp, and its buildings in the world's.
class View {
public:
    /// `lines` are roads and the like, in the world.
    View(Scene scene, const World& world, Segments lines, const ViewStyle& style);

    const Scene& scene() const { return scene_; }

    void relight(const Sun& sun, Lighting lighting);
    Image draw(const Camera& camera, const Workers& workers) const;

private:
    void set_air(const Camera& camera, FrameState& stage) const;

    Scene scene_;
    World world_;
    Segments lines_;
    ViewStyle style_;
    float tallest_m_;
    HeightPyramid pyramid_;
    TerrainDetail detail_;
};

}  // namespace cesium_terrain
