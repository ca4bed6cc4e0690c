// Opens the image that is laid over the ground of a picture.
#pragma once

#include <gdal_priv.h>

#include <memory>
#include <string>

namespace cesium_terrain {

/// Any georeferenced image as red, green, blue and alpha bytes.
std::shared_ptr<GDALDataset> open_drape(const std::string& name);

}  // namespace cesium_terrain
