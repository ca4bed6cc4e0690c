#pragma once

#include <string>

namespace cesium_terrain {

/// Lets the scene map this DEM into memory, unless the user has said otherwise. If the file is then
/// cut short, the program ends with a message that names it.
void allow_mapping(const std::string& dem);

}  // namespace cesium_terrain
