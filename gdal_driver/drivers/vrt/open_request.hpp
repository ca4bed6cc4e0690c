// A dataset's name and open options, which are all that a VRT keeps of how it was opened.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.hpp"

namespace cesium_terrain {

struct OpenRequest {
    std::string name;
    std::vector<std::string> options;  ///< As NAME=VALUE.
};

/// The name of an option, in lower case and without the "@" that stops GDAL from checking it.
inline std::string option_name(std::string_view option) {
    option.remove_prefix(option.starts_with('@') ? 1 : 0);
    return lower_case(option.substr(0, option.find_first_of("=:")));
}

inline std::string option_value(std::string_view option) {
    const std::size_t separator = option.find_first_of("=:");
    return std::string(separator == std::string_view::npos ? "" : option.substr(separator + 1));
}

}  // namespace cesium_terrain
