#pragma once

#include "core/render/excerpt.hpp"
#include "core/view/camera.hpp"
#include "core/view/crease_edges.hpp"
#include "gdal_driver/options.hpp"

namespace cesium_terrain {

/// The lines, and polygons' rings, of every file in LINES, in the world.
Segments read_lines(const Options& options, const RasterSource& terrain, const World& world,
                    const Workers& workers);

}  // namespace cesium_terrain
