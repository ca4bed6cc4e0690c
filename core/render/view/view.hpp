// Draws a scene in perspective, through any number of cameras and under any number of suns.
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

class View {
public:
    /// The rasters of `scene` are in the raster space of terrain_patch.hpp. Its buildings, and
    /// `lines` such as roads, are in world space.
    View(Scene scene, const World& world, Segments lines, const ViewStyle& style,
         const Context& context);

    const Scene& scene() const { return *scene_; }

    Image draw(const Camera& camera, const Sun& sun, Lighting lighting,
               const Workers& workers) const;

private:
    void set_sky_and_haze(const Camera& camera, FrameState& frame) const;

    std::unique_ptr<const Scene> scene_;
    World world_;
    Segments lines_;
    ViewStyle style_;
    TerrainDetail detail_;
};

}  // namespace cesium_terrain
