#pragma once

#include "core/render/view/view.hpp"
#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

/// The options that only a view has.
const OptionTable& view_option_table();

Lens parse_lens(const Options& options);
ViewStyle parse_view_style(const Options& options);

/// "lon,lat" or "lon,lat,metres above the ground".
std::optional<Vec3> parse_place(const Options& options, const char* name, double usual_height_m);

}  // namespace cesium_terrain
