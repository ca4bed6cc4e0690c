#pragma once

// Opening and creating other drivers' datasets, with failures as exceptions.

#include <gdal_priv.h>

#include <optional>
#include <string>
#include <vector>

#include "gdal_driver/progress.hpp"

namespace cesium_terrain {

CPLStringList to_string_list(const std::vector<std::string>& items);
std::vector<std::string> to_vector(const CPLStringList& list);

std::vector<std::string> files_of(GDALDataset& dataset);

/// What follows "`driver`:" in a dataset's name, without quotes around it; or nothing.
std::optional<std::string> without_prefix(std::string_view name, std::string_view driver);

std::vector<std::string> field_names(const OGRFeatureDefn& fields);

/// `kind` is GDAL_OF_RASTER or GDAL_OF_VECTOR. The dataset is the caller's alone: GDAL does not
/// close it at exit.
GDALDatasetUniquePtr open_dataset(const std::string& name, unsigned kind,
                                  const std::vector<std::string>& open_options = {});

/// As open_dataset, but with no regard for how tables are saved.
GDALDatasetUniquePtr open_as_it_is(const std::string& name, unsigned kind,
                                   const std::vector<std::string>& open_options);

/// As open_dataset, for a raster with at least one band.
std::shared_ptr<GDALDataset> open_raster(const std::string& name,
                                         const std::vector<std::string>& options = {});

/// gdal_translate, from `source` to `path`.
GDALDatasetUniquePtr translate(GDALDataset& source, const std::string& path,
                               const std::vector<std::string>& arguments, Progress progress = {});

/// The driver called `format` or, if that is empty, the one that writes files with the extension
/// of `path`. `capability` is GDAL_DCAP_RASTER or GDAL_DCAP_VECTOR.
GDALDriver& output_driver(const std::string& path, const std::string& format,
                          const char* capability);

/// With commas between them.
std::string layer_names(const std::vector<OGRLayer*>& layers);

/// The layer called `name` or, if that is empty, every layer.
std::vector<OGRLayer*> chosen_layers(GDALDataset& dataset, const std::string& name);

/// The first field that has one of `names`, in any letter case and with any spaces around; or -1.
int find_field(const OGRFeatureDefn& fields, const std::vector<std::string>& names);

}  // namespace cesium_terrain
