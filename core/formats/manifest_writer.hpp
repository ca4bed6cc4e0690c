#pragma once

#include <string>

#include "core/formats/manifest.hpp"

namespace cesium_terrain {

/// As layer.json. `fill_m` records the height of what lies outside the data.
std::string write_manifest(const Manifest& manifest, double fill_m);

}  // namespace cesium_terrain
