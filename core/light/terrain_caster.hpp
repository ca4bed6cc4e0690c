// Shadows of the terrain. Rays are followed exactly over the triangles of the receivers' grid,
// across every edge, and over the curve of the Earth. Far ground is taken from coarser grids, whose
// cells look smaller from the receiver than the sun does.
#pragma once

#include "core/base/context.hpp"
#include "core/light/caster.hpp"
#include "core/terrain/height_field.hpp"

namespace cesium_terrain {

/// `terrain` is in raster space, and outlives the caster. Receivers without a ReceiverGrid must be
/// in that space too, as in a map. Their answers are interpolated between its pixels.
std::unique_ptr<const Caster> terrain_caster(const HeightField& terrain, const Context& context);

}  // namespace cesium_terrain
