#pragma once

#include <CLI/CLI.hpp>

namespace cesium_terrain {

// Each adds a subcommand that runs when the arguments have been parsed.
void add_sample_command(CLI::App& app);
void add_shade_command(CLI::App& app);
void add_view_command(CLI::App& app);
void add_check_command(CLI::App& app);

}  // namespace cesium_terrain
