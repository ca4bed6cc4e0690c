#include "gdal_driver/host/ogr_shapes.hpp"

namespace cesium_terrain {

Ring ring_of(const OGRSimpleCurve& line) {
    Ring ring;
    ring.reserve(line.getNumPoints());
    for (const OGRPoint& point : line) {
        ring.emplace_back(point.getX(), point.getY(), point.getZ());
    }
    return ring;
}

void add_shapes(const OGRGeometry& geometry, std::vector<Face>& faces, std::vector<Vec3>& points) {
    const OGRwkbGeometryType type = wkbFlatten(geometry.getGeometryType());
    if (geometry.IsEmpty() != 0) {
        return;
    }
    if (type == wkbPoint) {
        const OGRPoint& point = *geometry.toPoint();
        points.emplace_back(point.getX(), point.getY(), point.getZ());
    } else if (type == wkbPolygon) {
        Face& face = faces.emplace_back();
        for (const OGRLinearRing* ring : *geometry.toPolygon()) {
            face.push_back(ring_of(*ring));
        }
    } else if (OGR_GT_IsSubClassOf(type, wkbGeometryCollection) != 0) {
        for (const OGRGeometry* part : *geometry.toGeometryCollection()) {
            add_shapes(*part, faces, points);
        }
    } else if (type == wkbCurvePolygon) {
        add_shapes(*std::unique_ptr<OGRGeometry>(geometry.getLinearGeometry()), faces, points);
    }
}

std::unique_ptr<OGRMultiPolygon> to_multipolygon(const std::vector<Face>& faces) {
    auto all = std::make_unique<OGRMultiPolygon>();
    for (const Face& face : faces) {
        auto polygon = std::make_unique<OGRPolygon>();
        for (const Ring& ring : face) {
            auto line = std::make_unique<OGRLinearRing>();
            for (const Vec3& corner : ring) {
                line->addPoint(corner.x, corner.y, corner.z);
            }
            line->closeRings();
            polygon->addRingDirectly(line.release());
        }
        all->addGeometryDirectly(polygon.release());
    }
    return all;
}

}  // namespace cesium_terrain
