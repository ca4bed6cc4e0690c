// The page that shows served terrain in CesiumJS or MapLibre.
#pragma once

#include <array>
#include <string>

#include "core/geo/tiling.hpp"

namespace cesium_terrain {

/// The folders of the viewers' npm packages that the page loads from.
inline constexpr std::array viewer_folders = {"cesium/Build/Cesium", "maplibre-gl/dist"};

/// With `has_local_viewers`, it loads those folders from under /viewers/, and not from a CDN.
std::string viewer_page(const LonLatBox& data, bool has_local_viewers);

}  // namespace cesium_terrain
