#pragma once

#include <ogr_feature.h>

#include <memory>

#include "gdal_driver/sampling/sample_layers.hpp"

namespace cesium_terrain {

/// The two columns of a table that place its rows.
class CoordinateColumns {
public:
    /// Whether the header names them.
    static bool are_named_in(const OGRFeatureDefn& fields, const LayerSampling& job);

    /// Without a header, they are the first two. Throws if a header does not name them.
    CoordinateColumns(const OGRFeatureDefn& fields, const LayerSampling& job);

    /// Null for a row that leaves both empty.
    std::unique_ptr<OGRGeometry> point_of(const OGRFeature& row) const;

private:
    int x_;
    int y_;
    const char* hint_ = "";
};

}  // namespace cesium_terrain
