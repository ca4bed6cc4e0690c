#pragma once

#include <optional>
#include <vector>

#include "core/render/map/map_layers.hpp"
#include "core/render/scene.hpp"
#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

/// Colours with commas between.
std::optional<Ramp> parse_ramp(const Options& options, const char* name);

Sun parse_sun(const Options& options, SkyAngles usual = {});

Lighting parse_lighting(const Options& options, bool in_colour, const SkyAngles& sun_angles);

/// The sun's positions over the day or period in TIME. A date is the solar day at `lon_deg`.
std::vector<SunSpell> parse_sun_path(const Options& options, double lon_deg);

bool wants_shadows(const Options& options, Layer layer);

/// All of a Look but the tint's heights. `axes` are those at the middle of the scene.
Look parse_look(const Options& options, Layer layer, const glm::dmat3& axes);

}  // namespace cesium_terrain
