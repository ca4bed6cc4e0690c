#include "core/city/geos.hpp"

namespace cesium_terrain {

GEOSContextHandle_t geos() {
    thread_local const std::unique_ptr<GEOSContextHandle_HS, decltype(&GEOS_finish_r)> context(
        GEOS_init_r(), &GEOS_finish_r);
    return context.get();
}

GeosShape polygon_of(const Face& face, int axis) {
    std::vector<GEOSGeometry*> rings;
    for (const Ring& ring : face) {
        GEOSCoordSequence* corners = GEOSCoordSeq_create_r(geos(), ring.size() + 1, 2);
        for (std::size_t i = 0; i <= ring.size(); ++i) {
            const Vec2 corner = flatten(ring[i % ring.size()], axis);
            GEOSCoordSeq_setXY_r(geos(), corners, i, corner.x, corner.y);
        }
        rings.push_back(GEOSGeom_createLinearRing_r(geos(), corners));
    }
    return GeosShape(
        GEOSGeom_createPolygon_r(geos(), rings[0], rings.data() + 1, rings.size() - 1));
}

Ring ring_of(const GEOSGeometry* line) {
    const GEOSCoordSequence* corners = GEOSGeom_getCoordSeq_r(geos(), line);
    Ring ring(GEOSGetNumCoordinates_r(geos(), line), Vec3(0));
    for (unsigned i = 0; i < ring.size(); ++i) {
        GEOSCoordSeq_getXY_r(geos(), corners, i, &ring[i].x, &ring[i].y);
    }
    return ring;
}

Face face_of(const GEOSGeometry* polygon) {
    Face face = {ring_of(GEOSGetExteriorRing_r(geos(), polygon))};
    for (int i = 0; i < GEOSGetNumInteriorRings_r(geos(), polygon); ++i) {
        face.push_back(ring_of(GEOSGetInteriorRingN_r(geos(), polygon, i)));
    }
    return face;
}

double area_of(const GEOSGeometry* geometry) {
    double area = 0;
    GEOSArea_r(geos(), geometry, &area);
    return area;
}

void for_each_polygon(const GEOSGeometry* geometry,
                      const std::function<void(const GEOSGeometry*)>& visit) {
    const int type = geometry != nullptr ? GEOSGeomTypeId_r(geos(), geometry) : GEOS_POINT;
    if (type == GEOS_POLYGON && GEOSisEmpty_r(geos(), geometry) == 0) {
        visit(geometry);
    } else if (type == GEOS_MULTIPOLYGON || type == GEOS_GEOMETRYCOLLECTION) {
        for (int i = 0; i < GEOSGetNumGeometries_r(geos(), geometry); ++i) {
            for_each_polygon(GEOSGetGeometryN_r(geos(), geometry, i), visit);
        }
    }
}

}  // namespace cesium_terrain
