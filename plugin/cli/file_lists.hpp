// Lets a flag take all the files of a shell's pattern, as in "--buildings *.gpkg".
#pragma once

#include <string>
#include <vector>

#include "plugin/cli/command.hpp"

namespace cesium_terrain {

/// `words` begin with the command's name. Those after --buildings or --lines that the command does
/// not need as operands get that flag too. Throws if one of such files would become the output.
std::vector<std::string> with_a_flag_for_each_file(const std::vector<std::string>& words,
                                                   const Command& command);

}  // namespace cesium_terrain
