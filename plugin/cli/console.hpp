// Makes the standard streams behave alike on every system.
#pragma once

#include <cstdio>

namespace cesium_terrain {

bool is_a_terminal(std::FILE* stream);

/// On Windows, has files and pipes pass bytes unchanged, and the console take UTF-8 and escape
/// sequences. The arguments are UTF-8 there by windows.manifest.
void prepare_console();

}  // namespace cesium_terrain
