#pragma once

// Opening and creating other drivers' datasets, with failures as exceptions.

#include <gdal_priv.h>

#include <string>
#include <vector>

namespace cesium_terrain {

CPLStringList to_string_list(const std::vector<std::string>& items);

/// `kind` is GDAL_OF_RASTER or GDAL_OF_VECTOR.
GDALDatasetUniquePtr open_dataset(const std::string& name, unsigned kind,
                                  const std::vector<std::string>& open_options = {});

/// The driver called `format` or, if that is empty, the one that writes files with the extension
/// of `path`. `capability` is GDAL_DCAP_RASTER or GDAL_DCAP_VECTOR.
GDALDriver& output_driver(const std::string& path, const std::string& format,
                          const char* capability);

/// The layer called `name` or, if that is empty, every layer.
std::vector<OGRLayer*> chosen_layers(GDALDataset& dataset, const std::string& name);

/// The first field that has one of `names`, in any letter case and with any spaces around; or -1.
int find_field(const OGRFeatureDefn& fields, const std::vector<std::string>& names);

}  // namespace cesium_terrain
