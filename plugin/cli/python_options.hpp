// Describes the requests' options to Python and, through it, to QGIS.
#pragma once

#include <string>

namespace cesium_terrain {

/// The source of the module cesium_terrain.options: a TypedDict of keywords for each request.
std::string python_options_module();

}  // namespace cesium_terrain
