// The two columns of a table that place its rows.
#pragma once

#include <ogrsf_frmts.h>

#include "gdal_driver/jobs/sample/sample_request.hpp"

namespace cesium_terrain {

class CoordinateColumns {
public:
    /// Whether the header names them.
    static bool are_named_in(const OGRFeatureDefn& fields, const SampleRequest& request);

    /// Without a header, they are the first two. Throws if a header does not name them, or if the
    /// first could be an id, for which it may read the table.
    CoordinateColumns(OGRLayer& table, const SampleRequest& request, bool in_degrees);

    /// Null for a row in which either is missing.
    std::unique_ptr<OGRGeometry> point_of(const OGRFeature& row) const;

private:
    int x_ = 0;
    int y_ = 1;
    const char* hint_ = "";
};

}  // namespace cesium_terrain
