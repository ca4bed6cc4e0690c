// OGR's geometries as rings and faces, and back.
#pragma once

#include <ogr_geometry.h>

#include <memory>

#include "core/city/building.hpp"

namespace cesium_terrain {

Ring ring_of(const OGRSimpleCurve& line);

/// Adds the polygons and the points in a geometry, at any depth. Curves are straightened.
void add_shapes(const OGRGeometry& geometry, std::vector<Face>& faces, std::vector<Vec3>& points);

std::unique_ptr<OGRMultiPolygon> to_multipolygon(const std::vector<Face>& faces);

}  // namespace cesium_terrain
