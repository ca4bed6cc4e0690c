// The program's manual page, made from the same commands as its help.
#pragma once

#include <span>
#include <string>

#include "plugin/cli/command.hpp"

namespace cesium_terrain {

/// Returns roff.
std::string manual_page(std::span<const Command> commands);

}  // namespace cesium_terrain
