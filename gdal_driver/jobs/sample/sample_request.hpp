// What a user asks of the sample job, and what it counts.
#pragma once

#include "gdal_driver/host/options.hpp"
#include "gdal_driver/inputs/tables/table_head.hpp"

namespace cesium_terrain {

/// Empty strings leave the choice to the job.
struct SampleRequest {
    std::string input;
    std::string output;  ///< Empty or "-" for standard output.
    std::string format;
    std::string layer;
    std::string crs;  ///< Overrides the input's.
    std::string x_column;
    std::string y_column;
    std::string height_field;
    std::optional<double> terrain_unit_m;  ///< For whoever opens the terrain.
    bool overwrite = false;

    void declare(OptionSet& options);
    CoordinateNames coordinate_names() const { return CoordinateNames(x_column, y_column); }
};

struct SampleCounts {
    std::size_t features = 0;
    std::size_t off_terrain = 0;
};

}  // namespace cesium_terrain
