// Copies one layer of features with heights, minding the ways of each output format.
#pragma once

#include <ogrsf_frmts.h>

#include "gdal_driver/jobs/sample/ground_sampler.hpp"
#include "gdal_driver/jobs/sample/sample_request.hpp"

namespace cesium_terrain {

inline bool is_csv(const GDALDriver* driver) {
    return driver != nullptr && EQUAL(driver->GetDescription(), "CSV");
}

/// Copies one of the input's layers to a new one of the output, with the terrain's heights. It adds
/// to `counts`, and calls `on_batch` after each batch of features. `working_folder` is where the
/// output is being written, if it is a file.
void copy_layer(const GroundSampler& ground, GDALDataset& input, OGRLayer& layer,
                GDALDataset& output, const std::string& working_folder,
                const SampleRequest& request, SampleCounts& counts,
                const std::function<void()>& on_batch);

}  // namespace cesium_terrain
