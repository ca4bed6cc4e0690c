// Draws a scene in perspective, through any number of cameras and under any number of suns.
#pragma once

#include "core/render/view/crease_edges.hpp"
#include "core/render/view/terrain_detail.hpp"
#include "core/render/view/tile_shader.hpp"
#include "core/render/view/view_lattice.hpp"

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

/// What a view shows besides its scene, in world space.
struct ViewExtras {
    Segments lines;     ///< Such as roads.
    Segments footings;  ///< The feet of walls that stand past the end of the ground.
};

/// What changes from one frame to the next.
struct ViewFrame {
    Camera camera;
    Sun sun;
    Lighting lighting;
    LayerPainter painter = {};  ///< May be empty.
};

class View {
public:
    /// The rasters of `scene` are in the raster space of terrain_patch.hpp, and its solids are in
    /// world space.
    View(Scene scene, const World& world, ViewExtras extras, const ViewStyle& style,
         const Context& context);

    const Scene& scene() const { return *scene_; }

    /// Frames are drawn one at a time. Each keeps what it can of the last.
    Image draw(const ViewFrame& wanted, const Workers& workers);

private:
    void set_sky_and_haze(const Camera& camera, FrameState& frame) const;
    void light_ground(const Camera& camera, const Workers& workers, FrameState& frame);
    std::vector<DrawnMesh> gather_meshes(const Camera& camera, FrameState& frame) const;

    std::unique_ptr<const Scene> scene_;
    World world_;
    ViewExtras extras_;
    ViewStyle style_;
    TerrainDetail detail_;
    PatchTextures textures_;

    Vec3 last_sun_{0};
    std::optional<std::pair<Camera, float>> last_sight_;  ///< With the share of leaves.
    std::optional<PictureLattice> last_lattice_;
    Grid<float> last_open_sky_;
};

}  // namespace cesium_terrain
