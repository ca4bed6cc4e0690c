// What the help and the manual page both say.
#pragma once

#include <algorithm>
#include <string>

#include "core/base/text.hpp"
#include "plugin/cli/command.hpp"

namespace cesium_terrain {

inline constexpr const char* program_name = "cesium-terrain";
inline constexpr const char* program_summary =
    "Publishes Cesium terrain, and takes heights, maps and shadows from it";
inline constexpr const char* quiet_help = "Print nothing but heights, warnings and errors";
inline constexpr int exit_failure = 1;
inline constexpr int exit_usage = 2;
inline constexpr const char* exit_status_help =
    "0 on success, 1 on a failure or a tileset with faults, and 2 on wrong usage.";
inline constexpr const char* conversion_help =
    "To convert, use GDAL: gdal_translate tiles dem.tif, or gdal_translate -of CesiumTerrain "
    "dem.tif tiles.";

/// "z-offset" for Z_OFFSET.
inline std::string flag_name(const OptionSpec& spec) {
    std::string name = lower_case(spec.name);
    std::ranges::replace(name, '_', '-');
    return name;
}

inline std::string heading_of(const OptionSpec& spec) {
    return spec.group.empty() ? "Options" : spec.group;
}

/// Writes `GROUND=clamp` in a message as --ground clamp.
inline std::string with_flags(const std::string& message) {
    return respell_options(message, [](const std::string& name, const std::string& value) {
        return concat("--", flag_name({name}), value.empty() ? "" : " ", value);
    });
}

/// What stands for a flag's value; empty if it takes none.
inline std::string value_name(const OptionSpec& spec) {
    using enum OptionType;
    if (spec.type == flag || spec.type == toggle) {
        return "";
    }
    if (spec.type == choice) {
        return join(spec.choices, "|");
    }
    return spec.type == integer || spec.type == number ? "N" : "TEXT";
}

}  // namespace cesium_terrain
