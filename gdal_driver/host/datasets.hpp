// Opening and creating other drivers' datasets, with failures as exceptions.
#pragma once

#include <ogrsf_frmts.h>

#include <optional>
#include <string>
#include <vector>

#include "core/base/grid.hpp"
#include "gdal_driver/host/gdal_context.hpp"

namespace cesium_terrain {

CPLStringList to_string_list(const std::vector<std::string>& items);
std::vector<std::string> to_vector(const CPLStringList& list);

std::vector<std::string> files_of(GDALDataset& dataset);

/// What follows "`driver`:" in a dataset's name, without quotes around it; or nothing.
std::optional<std::string> without_prefix(std::string_view name, std::string_view driver);

std::vector<std::string> field_names(const OGRFeatureDefn& fields);

/// `kind` is GDAL_OF_RASTER or GDAL_OF_VECTOR. The dataset is the caller's alone: GDAL does not
/// close it at exit. Files that users name go through open_dataset() instead.
GDALDatasetUniquePtr open_as_it_is(const std::string& name, unsigned kind,
                                   const std::vector<std::string>& open_options);

/// A dataset in memory with a copy of these bands. Three are red, green and blue.
GDALDatasetUniquePtr memory_raster(std::span<const Grid<std::uint8_t>> bands);

/// gdal_translate, from `source` to `path`.
GDALDatasetUniquePtr translate(GDALDataset& source, const std::string& path,
                               const std::vector<std::string>& arguments, Progress progress = {});

/// The driver called `format` or, if that is empty, the one that writes files with the extension
/// of `path`. `capability` is GDAL_DCAP_RASTER or GDAL_DCAP_VECTOR.
GDALDriver& output_driver(const std::string& path, const std::string& format,
                          const char* capability);

/// A file, and the layer that follows it after a colon, as in "town.gpkg:gardens".
struct LayerName {
    std::string path;
    std::string layer;  ///< Empty if the whole name is a file's, or no part of it is.

    static LayerName of(const std::string& name);
};

/// Whether GDAL opens it as a raster, and not as features.
bool is_raster(const std::string& name);

/// With commas between them.
std::string layer_names(const std::vector<OGRLayer*>& layers);

/// The layer called `name` or, if that is empty, every layer.
std::vector<OGRLayer*> chosen_layers(GDALDataset& dataset, const std::string& name);

/// Null for an empty layer. Reading then begins anew.
OGRFeatureUniquePtr first_feature(OGRLayer& layer);

/// Whether the layer has what an SQL condition needs. It is left without a filter.
bool takes_condition(OGRLayer& layer, const std::string& where);

/// The first field that has one of `names`, in any letter case and with any spaces around; or -1.
int find_field(const OGRFeatureDefn& fields, const std::vector<std::string>& names);

/// The same, but a name's underscores may also be spaces or hyphens, as in "Crown Diameter".
int find_field_by_words(const OGRFeatureDefn& fields, const std::string& name);

}  // namespace cesium_terrain
