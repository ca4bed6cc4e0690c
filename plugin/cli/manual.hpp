#pragma once

#include <span>
#include <string>

#include "plugin/cli/command.hpp"

namespace cesium_terrain {

/// The program's manual page, in roff.
std::string manual_page(std::span<const Command> commands);

}  // namespace cesium_terrain
