#pragma once

#include <memory>
#include <vector>

#include "core/render/colour.hpp"
#include "core/render/excerpt.hpp"
#include "core/render/ground_frame.hpp"
#include "core/render/shading.hpp"
#include "core/render/solids.hpp"
#include "core/render/sun.hpp"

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
    std::unique_ptr<const RasterSource> terrain;
    std::unique_ptr<const RasterSource> water;  ///< 255 on water. May be null.
    std::unique_ptr<const RasterSource> drape;  ///< Red, green, blue and alpha bytes. May be null.
    bool is_worldwide = false;  ///< The terrain covers the globe, but perhaps for the poles.
    Solids buildings;
    Look look;
    std::vector<SunSpell> sun_path;  ///< For sun hours.
};

}  // namespace cesium_terrain
