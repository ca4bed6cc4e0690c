#pragma once

#include <string>
#include <vector>

#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

/// What the user typed after a command's name.
struct Invocation {
    std::vector<std::string> operands;  ///< Empty text for those left out.
    CPLStringList options;              ///< NAME=VALUE for each flag, of whatever group.
    bool quiet = false;
};

/// A command of the program, from which come its parsing, its help and its part of the manual page.
struct Command {
    struct Operand {
        std::string name;
        std::string help;
        bool is_required = true;
    };
    struct Group {
        std::string title;
        OptionTable table;
    };

    std::string name;
    std::string summary;
    std::vector<Operand> operands;
    std::vector<Group> groups;
    std::vector<std::string> examples;  ///< What follows the command's name.
    Task task;                          ///< What it does with its first operand.
    int (*run)(const Invocation&);      ///< Returns the exit status.
};

Command sample_command();
Command shade_command();
Command view_command();
Command check_command();

}  // namespace cesium_terrain
