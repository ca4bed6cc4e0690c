// Draws a view into a file, or its frames into several.
#pragma once

#include "gdal_driver/host/gdal_context.hpp"

namespace cesium_terrain {

/// `options` are those of ViewRequest and of PictureOutput. Returns a few lines on what was drawn.
std::string view_to_file(const std::string& terrain, const std::string& path, CSLConstList options,
                         const std::function<Progress()>& start_progress);

}  // namespace cesium_terrain
