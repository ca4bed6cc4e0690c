// Everything that is drawn, and how it looks. A scene uses two spaces.
// - Raster space has x and y in pixels from the top-left corner of a raster, and z in metres. The
//   terrain, the water and the drape are in it. That raster is the full-size map for a map, and the
//   whole globe for a view (view/terrain_patch.hpp).
// - Model space holds the solids, and the receivers that ask casters for light. For a map it is
//   raster space. For a view it is world space: metres east, north and up (view/camera.hpp).
#pragma once

#include "core/base/context.hpp"
#include "core/city/solids.hpp"
#include "core/light/caster.hpp"
#include "core/light/sun.hpp"
#include "core/light/tree_caster.hpp"
#include "core/render/sea.hpp"
#include "core/render/shading.hpp"
#include "core/terrain/source_window.hpp"

namespace cesium_terrain {

/// How a scene looks, as opposed to what is in it.
struct Look {
    Sun sun;  ///< A view takes the sun and the lighting anew for each frame.
    Lighting lighting;
    bool shadows = true;
    Normals normals = Normals::smooth;
    float terrain_gloss = matte;
    float building_gloss = matte;
    bool outlines = true;

    /// The ground's colour, from the height `tint_low_m` up to `tint_high_m`.
    Ramp tint;
    float tint_low_m = 0;
    float tint_high_m = 1;

    std::optional<double> contour_interval_m;

    /// In a view, where the ground ends it stands on walls that go down to this height.
    std::optional<double> base_m;
};

/// A loader fills it, and finish_scene() makes it ready to draw.
struct Scene {
    std::unique_ptr<const GroundGeometry> geometry;  ///< Of a map's raster space. A view has none.
    glm::dmat3 axes{1};  ///< East, north and up at the middle of the map.
    std::unique_ptr<const HeightField> terrain;
    Interval ground_range_m;  ///< On the map, roughly. Only a product that colours heights has it.
    std::unique_ptr<const HeightField> water;  ///< 255 on water. May be null.
    std::unique_ptr<const HeightField> drape;  ///< Red, green, blue and alpha bytes. May be null.
    Sea sea;
    bool is_worldwide = false;  ///< The terrain covers the globe, except perhaps the poles.
    Solids solids;              ///< The buildings, and then the trees.
    double usual_solid_m = 0;   ///< How wide they are, for the most part.
    Transmittance transmittance;
    Casters casters;  ///< They refer to the other members.
    Look look;
    std::vector<Beam> beams;  ///< For a product that sums light from many directions.
};

/// Adds the casters. From then on the scene can neither change nor move.
std::unique_ptr<const Scene> finish_scene(Scene loaded, const Context& context);

}  // namespace cesium_terrain
