// Opens any file that a user names, taking care of tables as people save them.
#pragma once

#include "gdal_driver/host/datasets.hpp"

namespace cesium_terrain {

/// As open_as_it_is(), but a CSV file is checked, and read from its header on.
GDALDatasetUniquePtr open_dataset(const std::string& name, unsigned kind,
                                  const std::vector<std::string>& open_options = {});

/// As open_dataset(), for a raster with at least one band.
std::shared_ptr<GDALDataset> open_raster(const std::string& name,
                                         const std::vector<std::string>& options = {});

}  // namespace cesium_terrain
