// Sensors at the points of a layer, with the heights and facings that its fields give.
#pragma once

#include "core/light/facades.hpp"
#include "gdal_driver/inputs/features/feature_file.hpp"

namespace cesium_terrain {

/// Without a facing, a point faces the sky, and a window faces away from the nearest wall.
enum class PointKind { point, window };

struct PointSensor {
    const Feature* feature = nullptr;
    std::optional<Sensor> sensor;
    std::string note;            ///< Why there is no sensor.
    double height_m = no_value;  ///< Over the ground.

    /// Where the sensor is, or else where it was asked for. Null for a row without a place.
    std::unique_ptr<OGRGeometry> geometry() const;
};

/// One for each feature. The file is in the town's raster space, and outlives them.
std::vector<PointSensor> sensors_at(const FeatureFile& file, PointKind kind, const Town& town,
                                    const Context& context);

/// Those that could be placed, in their order.
std::vector<Sensor> placed_among(std::span<const PointSensor> points);

/// Degrees clockwise from true north, and NaN for a level sensor.
double facing_deg(const Sensor& sensor);

}  // namespace cesium_terrain
