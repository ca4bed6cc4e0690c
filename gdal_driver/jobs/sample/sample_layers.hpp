// The sample job: copies a vector file or a table with the heights of a tileset or a DEM.
#pragma once

#include "gdal_driver/host/options.hpp"
#include "gdal_driver/inputs/rasters/terrain_input.hpp"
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

inline OptionTable sampling_option_table() {  // SHIM
    return option_table<SampleRequest>();
}

struct SampleCounts {
    std::size_t features = 0;
    std::size_t off_terrain = 0;
};

/// Copies the input's features with the terrain's Z. Points also get it as a field.
SampleCounts sample_layers(const TerrainInput& terrain, const SampleRequest& request,
                           const Context& context);

}  // namespace cesium_terrain
