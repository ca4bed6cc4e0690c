#pragma once

#include <ogrsf_frmts.h>

#include <functional>

#include "gdal_driver/sampling/sample_layers.hpp"

namespace cesium_terrain {

inline bool is_csv(const GDALDriver* driver) {
    return driver != nullptr && EQUAL(driver->GetDescription(), "CSV");
}

/// Copies one of the input's layers to a new one of the output, with the terrain's heights. It adds
/// to `counts`, and calls `on_batch` after each batch of features.
void copy_layer(const TerrainDataset& terrain, GDALDataset& input, OGRLayer& layer,
                GDALDataset& output, const LayerSampling& job, SamplingCounts& counts,
                const std::function<void()>& on_batch);

}  // namespace cesium_terrain
