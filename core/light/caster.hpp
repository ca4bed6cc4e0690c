// The caster seam. Light is one question: what share of the light from a direction reaches each of
// a block of receivers? A caster is one kind of thing that can stand in the way.
//
// A caster promises to multiply each receiver's light by the share, from 0 to 1, that it lets pass.
// The share depends only on the receiver and the direction, and not on the rest of the block, but
// for rounding on a shadow's very edge. No surface shades itself. Any thread may ask at any time.
//
// render/scene.hpp explains raster space and model space, and scene.cpp has the list of casters.
#pragma once

#include "core/geo/ground_frame.hpp"

namespace cesium_terrain {

/// The width and the height of a block of receivers are multiples of this.
inline constexpr int receiver_multiple = 16;

/// Says that the receivers of a block stand over consecutive samples of a grid in raster space.
struct ReceiverGrid {
    SampleWindow samples;  ///< The whole grid. Blocks that name the same one share cached work.
    glm::ivec2 first;      ///< The sample under the block's first receiver.
    GroundFrame frame;     ///< What a step from one sample to the next is on the ground.
};

/// A block of points in model space, at `origin + unit * (x, y, z)`. A z of NaN is no receiver.
/// Casters are fastest if neighbours in the block are near each other.
struct Receivers {
    GridView<const float> x, y, z;
    Vec3 origin{0};
    Vec3 unit{1};
    glm::dmat3 metres_per_unit{1};       ///< Takes a step in model space to east, north and up.
    const ReceiverGrid* grid = nullptr;  ///< If this is set, z is the height in metres.

    Vec3 at(int i, int j) const { return origin + unit * Vec3(x.at(i, j), y.at(i, j), z.at(i, j)); }
    Box bounds() const;  ///< It is empty if there is no receiver.
};

/// For each sample of a ReceiverGrid, the height below which everything is in shadow. They are
/// searched for once, and then answer for receivers at any height, such as those on a wall.
struct ShadowTops {
    static constexpr float above_all_m = 1e9F;  ///< Unlike infinity, it can be interpolated.

    Grid<float> top_m;      ///< It starts at the lowest receiver, and casters raise it.
    Grid<float> ceiling_m;  ///< A top that is higher than this may be reported as above_all_m.

    ShadowTops(int width, int height)
        : top_m(width, height, above_all_m), ceiling_m(width, height, -infinity) {}

    /// Asks for tops that are exact from these heights up to `margin_m` above them.
    void cover(GridView<const float> heights_m, float margin_m);

    /// Multiplies the light at these heights by a share that falls from 1 at the top of the shadow
    /// to 0 at `softness_m` below it.
    void attenuate(GridView<const float> heights_m, float softness_m, GridView<float> light) const;
};

/// The light that a caster is asked about.
struct LightRay {
    Vec3 to_light;      ///< Here as everywhere, a unit vector of east, north and up.
    float in_leaf = 1;  ///< The share of this light that falls while deciduous trees are in leaf.

    /// The angle across the light's disc. If it is not 0, a caster may begin the shadow where the
    /// disc's upper edge is hidden, and let it fade outwards over this angle.
    float disc_rad = 0;
};

class Caster {
public:
    virtual ~Caster() = default;

    /// Returns false only if it has left `light`, which has the receivers' size, as it was.
    virtual bool attenuate(const Receivers& receivers, const LightRay& ray,
                           GridView<float> light) const = 0;

    /// An opaque caster without overhangs may offer a shortcut for light from above the horizon.
    /// Pictures and views then ask it for shadow tops, in place of attenuate().
    virtual bool has_shadow_tops() const { return false; }
    virtual void raise_shadow_tops(const ReceiverGrid&, const Vec3& /*to_light*/,
                                   ShadowTops&) const {}
};

/// Asks all the casters of a scene: with attenuate(), or with raise_shadow_tops() and then the
/// rest.
struct Casters {
    std::vector<std::unique_ptr<const Caster>> list;

    bool attenuate(const Receivers& receivers, const LightRay& ray, GridView<float> light) const;

    void raise_shadow_tops(const ReceiverGrid& grid, const Vec3& to_light, ShadowTops& tops) const;

    /// The rest are those that have no shadow tops.
    bool has_rest() const {
        return !std::ranges::all_of(list, [](const auto& c) { return c->has_shadow_tops(); });
    }
    bool attenuate_rest(const Receivers& receivers, const LightRay& ray,
                        GridView<float> light) const;
};

}  // namespace cesium_terrain
