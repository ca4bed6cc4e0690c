// Reads the lines that a view shows, such as roads, and lays them on the terrain.
#pragma once

#include "core/render/view/camera.hpp"
#include "core/render/view/crease_edges.hpp"
#include "core/terrain/source_window.hpp"
#include "gdal_driver/jobs/view/view_request.hpp"

namespace cesium_terrain {

/// The lines, and polygons' rings, of the request's files, in the world.
Segments read_lines(const ViewRequest& request, const HeightField& terrain, const World& world,
                    const Workers& workers);

}  // namespace cesium_terrain
