#pragma once

#include "core/render/view/camera.hpp"
#include "core/render/view/crease_edges.hpp"
#include "core/terrain/source_window.hpp"
#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

/// The lines, and polygons' rings, of every file in LINES, in the world.
Segments read_lines(const Options& options, const HeightField& terrain, const World& world,
                    const Workers& workers);

}  // namespace cesium_terrain
