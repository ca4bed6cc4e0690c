// A command of the program, as its parser, its help and the manual page know it.
#pragma once

#include <string>
#include <vector>

#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

/// What the user typed after a command's name.
struct Invocation {
    std::vector<std::string> operands;  ///< Empty text for those left out.
    CPLStringList options;              ///< NAME=VALUE for each flag.
    bool quiet = false;
};

struct Command {
    struct Operand {
        std::string name;
        std::string help;
        bool is_required = true;
        bool repeats = false;  ///< Only the first may. Then all are required.
    };

    std::string name;
    std::string summary;
    std::vector<Operand> operands;
    OptionTable options;                ///< Those of one group stand together.
    std::vector<std::string> examples;  ///< What follows the command's name.
    Task task;                          ///< What it does with its first operand.
    int (*run)(const Invocation&);      ///< Returns the exit status.
};

Command sample_command();
Command shade_command();
Command view_command();
Command study_command();
Command sunlight_command();
Command tile_command();
Command copy_command();
Command check_command();
Command serve_command();

}  // namespace cesium_terrain
