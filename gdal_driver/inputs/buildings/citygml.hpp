// Reads CityGML into a CityModel.
#pragma once

#include <optional>
#include <string>

#include "core/city/city_model.hpp"

namespace cesium_terrain {

/// Reads the buildings of CityGML 1 to 3, with coordinates in the file's own axis order. GDAL's GML
/// driver is not used: it drops building parts, and to follow xlinks it writes beside the input
/// and fetches from other hosts. Here only links within the document are followed. The text is
/// UTF-8. Attributes that name a unit of length are converted to units of `unit_m` metres.
CityModel parse_citygml(const std::string& text, std::optional<double> lod, double unit_m);

}  // namespace cesium_terrain
