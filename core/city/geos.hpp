// Passes polygons to GEOS and back. Each thread has a context of its own.
#pragma once

#include <geos_c.h>

#include <functional>
#include <memory>

#include "core/city/building.hpp"

namespace cesium_terrain {

GEOSContextHandle_t geos();

struct GeosDestroy {
    void operator()(GEOSGeometry* geometry) const { GEOSGeom_destroy_r(geos(), geometry); }
};

/// Null where GEOS has failed.
using GeosShape = std::unique_ptr<GEOSGeometry, GeosDestroy>;

/// The point as it is seen along `axis`.
inline Vec2 flatten(const Vec3& point, int axis) {
    return axis == 2 ? Vec2(point) : axis == 1 ? Vec2(point.z, point.x) : Vec2(point.y, point.z);
}

/// The face as it is seen along `axis`.
GeosShape polygon_of(const Face& face, int axis);

/// One of a polygon's rings, with a z of 0.
Ring ring_of(const GEOSGeometry* line);

/// A polygon's rings.
Face face_of(const GEOSGeometry* polygon);

double area_of(const GEOSGeometry* geometry);

/// Passes over lines, points and a null `geometry`.
void for_each_polygon(const GEOSGeometry* geometry,
                      const std::function<void(const GEOSGeometry*)>& visit);

}  // namespace cesium_terrain
