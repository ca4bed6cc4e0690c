#include "gdal_driver/inputs/buildings/model_placement.hpp"

#include "core/base/error.hpp"
#include "core/city/city_model.hpp"
#include "core/geo/tiling.hpp"
#include "gdal_driver/host/crs.hpp"

namespace cesium_terrain {
namespace {

Box box_around(std::span<const Shape> shapes) {
    Box box;
    for (const Shape& shape : shapes) {
        box.add(box_of(shape.faces));
    }
    return box;
}

/// A wrong unit makes a model a thousand times too large or too small.
void check_size(const Box& box_m, double unit_m) {
    const double span_m = glm::length(box_m.size());
    if (box_m.size().z > 2000 || span_m > 50'000 || span_m < 1) {
        throw Error("in units of ", unit_m, " m, the model would be ", box_m.size().x, " by ",
                    box_m.size().y, " m, and ", box_m.size().z,
                    " m high; give its unit with `MODEL_UNIT`");
    }
    if (glm::length(Vec2(box_m.centre())) > 50'000) {
        throw Error("the model is ", std::round(glm::length(Vec2(box_m.centre())) / 1000),
                    " km from its origin, so it seems to be in map coordinates; give "
                    "`BUILDINGS_CRS` in the place of `MODEL_POSITION`");
    }
}

}  // namespace

ModelPlacement::ModelPlacement(const BuildingRequest& request)
    : heading_deg_(request.model_heading_deg.value_or(0)),
      unit_m_(request.model_unit_m),
      up_(request.model_up) {
    if (const auto& place = request.model_position) {
        position_ = Vec3(place->lon_lat_deg, place->height_m.value_or(0));
    } else if (request.model_heading_deg) {
        throw Error("`MODEL_HEADING` turns a model about its origin, so it needs `MODEL_POSITION`");
    }
    // The reader may take this layer to be in BUILDINGS_CRS, even if that is for another file.
    if (request.crs) {
        crs_ = crs_from_user(*request.crs);
    } else if (position_) {
        crs_ = crs_from_epsg(4326);
    }
}

UpAxis ModelPlacement::up_axis(const Box& box, const ModelFrame& frame) const {
    if (up_ || frame.up == UpAxis::z) {
        return up_.value_or(UpAxis::z);
    }
    // In map coordinates, a northing is far greater than a height.
    const Vec3 distance = glm::abs(box.centre());
    constexpr double highest_ground = 10'000;
    if (!position_ && std::max(distance.y, distance.z) > highest_ground) {
        return distance.y > distance.z ? UpAxis::z : UpAxis::y;
    }
    if (frame.up) {
        return *frame.up;
    }
    // About its own origin, a model stands on the plane of zero height, but for a basement.
    const auto stands_on = [&box](int axis) {
        const double size = box.size()[axis];
        return box.low[axis] >= -size / 3 && box.low[axis] <= size / 100;
    };
    if (!position_ || stands_on(1) == stands_on(2)) {
        throw Error("does not tell which axis points up; give `MODEL_UP=y` or `MODEL_UP=z`");
    }
    return stands_on(1) ? UpAxis::y : UpAxis::z;
}

void ModelPlacement::stand_upright(std::span<Shape> shapes, const ModelFrame& frame) const {
    const Box box = box_around(shapes);
    if (box.empty()) {
        return;
    }
    const bool y_is_up = up_axis(box, frame) == UpAxis::y;
    // A drawing in map coordinates often keeps the unit of its template, so that is not trusted.
    Vec3 scale(position_ ? unit_m_.value_or(frame.unit_m) : 1);
    if (!position_ && unit_m_) {
        const double plan_unit_m = crs_.IsProjected() != 0 ? crs_.GetLinearUnits() : *unit_m_;
        scale = *unit_m_ / Vec3(plan_unit_m, plan_unit_m, z_unit_of(crs_));
    }
    for (Shape& shape : shapes) {
        for_each_corner(shape.faces, [&](Vec3& corner) {
            corner = scale * (y_is_up ? Vec3(corner.x, -corner.z, corner.y) : corner);
        });
    }
    if (position_) {
        check_size(box_around(shapes), scale.x);
    }
}

void ModelPlacement::move_to_map(std::span<Shape> shapes) const {
    if (!position_) {
        return;
    }
    // Around the position, this projection has the true scale and true north.
    OGRSpatialReference site;
    site.SetWellKnownGeogCS("WGS84");
    site.SetTM(position_->y, position_->x, 1, 0, 0);
    site.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    const Reprojection to_map(site, crs_);
    const double z_unit_m = z_unit_of(crs_);
    const double sine = std::sin(heading_deg_ * radians_per_degree);
    const double cosine = std::cos(heading_deg_ * radians_per_degree);
    for (Shape& shape : shapes) {
        std::vector<double> x;
        std::vector<double> y;
        for_each_corner(shape.faces, [&](const Vec3& corner) {
            x.push_back(corner.x * cosine + corner.y * sine);
            y.push_back(corner.y * cosine - corner.x * sine);
        });
        to_map.apply(x, y);
        std::size_t next = 0;
        for_each_corner(shape.faces, [&](Vec3& corner) {
            corner = {x[next], y[next], (corner.z + position_->z) / z_unit_m};
            ++next;
        });
    }
}

}  // namespace cesium_terrain
