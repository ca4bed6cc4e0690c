// What is prepared once for a frame of a view, and then read by the shaders of all screen tiles.
#pragma once

#include "core/render/rasterizer.hpp"
#include "core/render/view/patch_texture.hpp"

namespace cesium_terrain {

/// The shadow tops at the nodes of a grid over one building. Places are in world space but count
/// from the eye, and tops are measured along FrameState::shadow_normal().
struct WallShadow {
    glm::vec2 corner;
    glm::vec2 nodes_per_metre;
    Grid<glm::vec2> tops;  ///< Of the penumbra, and of the umbra.

    glm::vec2 tops_at(glm::vec2 place) const {
        const glm::ivec2 last(tops.width() - 1, tops.height() - 1);
        // With its arguments in this order, max() turns NaN into 0.
        const glm::vec2 node =
            glm::min(glm::max(glm::vec2(0), (place - corner) * nodes_per_metre), glm::vec2(last));
        const glm::ivec2 low(node);
        const glm::ivec2 high = glm::min(low + 1, last);
        const glm::vec2 share = node - glm::vec2(low);
        const auto along = [&](int y) {
            return glm::mix(tops.at(low.x, y), tops.at(high.x, y), share.x);
        };
        return glm::mix(along(low.y), along(high.y), share.y);
    }
};

/// The ids in a frame's depth buffer are those of the buildings' triangles, then those of each
/// patch's triangles, then the base's, and then one for each colour of line.
struct FrameState {
    const Scene& scene;
    Vec3 to_sun;  ///< In world space.
    float in_leaf;
    Lighting lighting;

    std::vector<std::shared_ptr<const PatchShape>> shapes;
    std::vector<int> coarseness;  ///< For each shape.
    std::vector<PatchTexture> textures;
    Mesh base;  ///< The walls under the end of the ground.
    std::vector<Colour> line_colours;
    std::optional<Colour> plain_fill;  ///< A wireframe has this in place of any shading.

    /// For each building, or empty. It is null for one that is unseen, or all above the tops.
    std::vector<std::unique_ptr<const WallShadow>> wall_shadows;

    /// It lies over the picture if there is any of the next two, which each have its size or none.
    std::optional<PictureLattice> lattice;
    Grid<float> open_sky;  ///< What buildings and trees leave.
    std::array<Grid<float>, 3>
        layer_paint;  ///< It takes the place of every material but the trees'.

    Colour horizon{1};
    Colour zenith{1};
    double haze_from_m = 0;
    double haze_per_m = 0;

    /// It points upwards, at right angles to the sun's rays, and so to the top of a shadow.
    Vec3 shadow_normal() const { return Vec3(0, 0, 1) - to_sun * to_sun.z; }

    std::uint32_t first_patch_id() const {
        return std::uint32_t(scene.solids.mesh().triangles.size());
    }
    std::uint32_t first_base_id() const {
        return first_patch_id() + std::uint32_t(shapes.size()) * PatchShape::most_triangles;
    }
    std::uint32_t first_line_id() const {
        return first_base_id() + std::uint32_t(base.triangles.size());
    }
};

}  // namespace cesium_terrain
