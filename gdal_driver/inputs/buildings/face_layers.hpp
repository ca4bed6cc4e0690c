// Turns layers whose features are faces, or the objects of a model, into layers of whole solids.
// WHERE chooses among the faces first, and a solid has the fields of its first face.
#pragma once

#include <ogrsf_frmts.h>

#include <string>
#include <vector>

#include "gdal_driver/inputs/buildings/building_request.hpp"
#include "gdal_driver/inputs/buildings/model_placement.hpp"

namespace cesium_terrain {

/// The layers in memory, with their faces joined. Null unless one of them has walls that are
/// features of their own, so footprints with Z are never joined.
GDALDatasetUniquePtr solids_of_face_layers(const std::vector<OGRLayer*>& layers,
                                           const BuildingRequest& request);

/// The solids of the model in the file `path`, placed as the options say. A drawing without any
/// is a plan, whose outlines are footprints. Null for a plan that the options leave where it is,
/// and for a mesh without solids.
GDALDatasetUniquePtr solids_of_model(const std::string& path, std::size_t file_bytes,
                                     OGRLayer& layer, const ModelFrame& frame,
                                     const BuildingRequest& request, const Context& context);

}  // namespace cesium_terrain
