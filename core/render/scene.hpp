#pragma once

#include <memory>
#include <vector>

#include "core/base/colour.hpp"
#include "core/city/solids.hpp"
#include "core/geo/ground_frame.hpp"
#include "core/light/sun.hpp"
#include "core/render/shading.hpp"
#include "core/terrain/source_window.hpp"

namespace cesium_terrain {

/// How a scene looks, as opposed to what is in it.
struct Look {
    Sun sun;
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
};

/// Everything that is drawn. It does not change while it is being drawn.
struct Scene {
    std::unique_ptr<const GroundGeometry> geometry;
    std::unique_ptr<const HeightField> terrain;
    std::unique_ptr<const HeightField> water;  ///< 255 on water. May be null.
    std::unique_ptr<const HeightField> drape;  ///< Red, green, blue and alpha bytes. May be null.
    bool is_worldwide = false;  ///< The terrain covers the globe, but perhaps for the poles.
    Solids buildings;
    Look look;
    std::vector<SunSpell> sun_path;  ///< For sun hours.
};

}  // namespace cesium_terrain
