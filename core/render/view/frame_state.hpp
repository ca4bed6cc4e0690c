#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/city/solids.hpp"
#include "core/render/rasterizer.hpp"
#include "core/render/shading.hpp"
#include "core/render/view/shadow_tops.hpp"
#include "core/render/view/terrain_patch.hpp"

namespace cesium_terrain {

/// What the ids of one frame stand for, and how it is lit. Buildings' triangles come first, then
/// each patch's, then one id for each colour of line.
struct FrameState {
    const Solids* buildings = nullptr;
    std::vector<std::shared_ptr<const PatchShape>> shapes;
    std::vector<std::optional<PatchTexture>> textures;
    std::vector<Colour> line_colours;

    /// For each building; null if the terrain does not shade it. May be empty.
    std::vector<std::unique_ptr<const ShadowTops>> building_shadow_tops;

    const Look* look = nullptr;
    Vec3 to_sun{0, 0, 1};
    std::optional<Colour> plain_fill;  ///< Instead of any shading, for a wireframe.

    Colour horizon{1};
    Colour zenith{1};
    double haze_from_m = 0;
    double haze_per_m = 0;

    /// Upwards, at right angles to the sun's rays, along which a shadow's top falls.
    Vec3 shadow_normal() const { return Vec3(0, 0, 1) - to_sun * to_sun.z; }

    std::uint32_t first_patch_id() const {
        return std::uint32_t(buildings->mesh().triangles.size());
    }
    std::uint32_t first_line_id() const {
        return first_patch_id() + std::uint32_t(shapes.size() * PatchShape::triangles().size());
    }
};

}  // namespace cesium_terrain
