// Buildings as OGR layers in memory, so that fields and filters work on them as on any other layer.
#pragma once

#include <ogrsf_frmts.h>

#include <string>
#include <vector>

#include "core/city/city_model.hpp"

namespace cesium_terrain {

GDALDatasetUniquePtr memory_dataset();

/// An empty `crs` means none.
OGRLayer& add_layer(GDALDataset& dataset, const std::string& name, OGRSpatialReference crs);

void add_field(OGRLayer& layer, const OGRFieldDefn& field);

/// Adds `feature`, with the faces as its geometry.
void add_feature(OGRLayer& layer, OGRFeature& feature, const std::vector<Face>& faces);

/// A layer with a feature for each of the model's buildings, and a field for each attribute.
OGRLayer& add_model(GDALDataset& dataset, CityModel model, const OGRSpatialReference& crs);

}  // namespace cesium_terrain
