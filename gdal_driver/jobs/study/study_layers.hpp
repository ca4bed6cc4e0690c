// A study's results as layers of features, and as rasters of the hours lost.
#pragma once

#include "gdal_driver/jobs/study/study.hpp"

namespace cesium_terrain {

/// The files are those that the study's areas and windows are from.
void write_study_layers(const Study& study, const std::optional<FeatureFile>& areas,
                        const std::optional<FeatureFile>& windows, GDALDataset& output,
                        const Context& context);

/// Finds the loss on the ground, and writes each day's to the GeoTIFF of its place in `paths`.
std::vector<GroundLoss> write_hours_lost(const Study& study, const std::vector<std::string>& paths,
                                         const Context& context);

}  // namespace cesium_terrain
