// Takes an architect's model from its own axes and unit to a place on the map.
#pragma once

#include <ogr_spatialref.h>

#include <optional>
#include <span>

#include "core/city/loose_faces.hpp"
#include "gdal_driver/inputs/buildings/building_request.hpp"

namespace cesium_terrain {

/// What a model's format or its file says of its coordinates.
struct ModelFrame {
    std::optional<UpAxis> up;
    double unit_m = 1;
    bool may_be_plan = false;
};

class ModelPlacement {
public:
    explicit ModelPlacement(const BuildingRequest& request);

    /// Whether the options do more than name a CRS.
    bool moves_model() const { return position_ || unit_m_ || up_; }

    /// What the coordinates are in after move_to_map(). Empty if no option says.
    const OGRSpatialReference& crs() const { return crs_; }

    /// Turns Z up and scales the shapes, to metres if there is a position and else to the CRS's
    /// unit. Throws if the up axis is in doubt, or if the size is that of no building.
    void stand_upright(std::span<Shape> shapes, const ModelFrame& frame) const;

    /// Turns upright shapes to the heading and moves them to the position, if there is one.
    void move_to_map(std::span<Shape> shapes) const;

private:
    UpAxis up_axis(const Box& box, const ModelFrame& frame) const;

    std::optional<Vec3> position_;
    double heading_deg_ = 0;
    std::optional<double> unit_m_;
    std::optional<UpAxis> up_;
    OGRSpatialReference crs_;
};

}  // namespace cesium_terrain
