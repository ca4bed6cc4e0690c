// The outlines of buildings in a view: the edges where two faces meet at an angle, or one ends.
#pragma once

#include "core/city/solids.hpp"
#include "core/render/view/camera.hpp"

namespace cesium_terrain {

/// Buildings that are out of sight, or under `shortest_px` across, have none.
std::vector<Segments> crease_edges(const Solids& solids, const Camera& camera, double shortest_px,
                                   const Workers& workers);

}  // namespace cesium_terrain
