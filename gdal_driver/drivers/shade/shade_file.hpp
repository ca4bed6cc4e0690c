// Draws a map into a file, or its frames into several.
#pragma once

#include "gdal_driver/host/gdal_context.hpp"
#include "gdal_driver/jobs/shade/shade_job.hpp"

namespace cesium_terrain {

/// These differ from a dataset's defaults, which must suit stored VRTs and projects too.
ShadeRequest shade_file_defaults();

/// `options` are those of ShadeRequest and of PictureOutput. Returns a few lines on what was drawn.
std::string shade_to_file(const std::string& terrain, const std::string& path, CSLConstList options,
                          const std::function<Progress()>& start_progress);

}  // namespace cesium_terrain
