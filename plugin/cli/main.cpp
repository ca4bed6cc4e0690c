// The program cesium-terrain: turns a command line into a command's operands and options.

#include <cpl_conv.h>
#include <gdal.h>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <iostream>

#include "gdal_driver/drivers/drivers.hpp"
#include "gdal_driver/host/write_watch.hpp"
#include "plugin/cli/console.hpp"
#include "plugin/cli/file_lists.hpp"
#include "plugin/cli/help_text.hpp"
#include "plugin/cli/manual.hpp"
#include "plugin/cli/progress.hpp"
#include "plugin/cli/python_options.hpp"

namespace cesium_terrain {
namespace {

/// The arguments from last to first, as CLI11 takes them. "--extent 1 2 3 4", which GDAL's users
/// are used to, becomes "--extent 1,2,3,4".
std::vector<std::string> reversed_arguments(int argc, char** argv,
                                            std::span<const Command> commands) {
    std::vector<std::string> words(argv + 1, argv + argc);
    for (auto flag = words.begin(); words.end() - flag > 4; ++flag) {
        if (*flag == "--extent" && std::all_of(flag + 1, flag + 5, parse_number)) {
            flag[1] = join({flag + 1, flag + 5}, ",");
            words.erase(flag + 2, flag + 5);
        }
    }
    for (const Command& command : commands) {
        if (!words.empty() && words.front() == command.name) {
            words = with_a_flag_for_each_file(words, command);
        }
    }
    return {words.rbegin(), words.rend()};
}

CLI::Option* add_flag(CLI::App& parser, const OptionSpec& spec, CPLStringList& options) {
    const std::string name = flag_name(spec);
    const std::string help = with_flags(spec.help_with_default());
    const auto add = [&options, key = spec.name](const std::string& value) {
        options.AddNameValue(key.c_str(), value.c_str());
    };
    if (value_name(spec).empty()) {
        return parser.add_flag_function(
            concat("--", name, spec.type == OptionType::toggle ? ",!--no-" + name : ""),
            [add](std::int64_t count) { add(count > 0 ? "YES" : "NO"); }, help);
    }
    CLI::Option* flag =
        spec.type == OptionType::list || spec.type == OptionType::settings
            ? parser.add_option("--" + name)->description(help)->each(add)->take_all()
            : parser.add_option_function<std::string>("--" + name, add, help);
    return flag->type_name(value_name(spec));
}

void add_command(CLI::App& app, const Command& command, Invocation& given) {
    CLI::App& parser = *app.add_subcommand(command.name, command.summary);
    if (const auto& all = command.operands; all.front().repeats) {
        parser
            .add_option(all.front().name + (all.size() > 1 ? "..." + all.back().name : ""),
                        given.operands,
                        all.size() > 1
                            ? concat(all.front().help, ". Last comes the result: ", all.back().help)
                            : all.front().help)
            ->required()
            ->expected(int(all.size()), -1);
    }
    given.operands.resize(command.operands.front().repeats ? 0 : command.operands.size());
    for (std::size_t i = 0; i < given.operands.size(); ++i) {
        const Command::Operand& operand = command.operands[i];
        parser.add_option(operand.name, given.operands[i], operand.help)
            ->required(operand.is_required);
    }
    parser.add_flag("-q,--quiet", given.quiet, quiet_help);
    for (const OptionSpec& spec : command.options) {
        add_flag(parser, spec, given.options)->group(heading_of(spec));
    }
    std::string footer = "Examples:";
    for (const std::string& example : command.examples) {
        footer += concat("\n  ", program_name, ' ', command.name, ' ', example);
    }
    parser.footer(footer);
}

void start_gdal() {
    CPLSetErrorHandler([](CPLErr severity, CPLErrorNum number, const char* message) {
        end_progress_line();
        CPLDefaultErrorHandler(severity, number, with_flags(message).c_str());
    });
    register_drivers();  // Ours first: a driver that is registered late is asked last.
    GDALAllRegister();
    install_write_watch();
    // These commands pass over each block once, so GDAL's 5% of the memory would only go to waste.
    constexpr std::int64_t block_cache_bytes = 96 << 20;
    if (CPLGetConfigOption("GDAL_CACHEMAX", nullptr) == nullptr) {
        GDALSetCacheMax64(block_cache_bytes);
    }
}

int run(int argc, char** argv) {
    const std::array commands = {sample_command(), shade_command(),    view_command(),
                                 study_command(),  sunlight_command(), tile_command(),
                                 copy_command(),   check_command(),    serve_command()};
    const std::string_view for_the_build = argc == 2 ? argv[1] : "";
    if (for_the_build == "--manual" || for_the_build == "--python-options") {
        std::cout << (for_the_build == "--manual" ? manual_page(commands)
                                                  : python_options_module());
        return 0;
    }
    std::array<Invocation, commands.size()> given;
    CLI::App app(program_summary, program_name);
    app.set_version_flag("--version", concat(program_name, " " PROJECT_VERSION ", GDAL ",
                                             GDALVersionInfo("RELEASE_NAME")));
    app.require_subcommand(1);
    for (std::size_t i = 0; i < commands.size(); ++i) {
        add_command(app, commands[i], given[i]);
    }
    app.footer(concat("Each command has its own --help, with examples.\n", conversion_help,
                      "\nThe exit status is ", exit_status_help));
    try {
        app.parse(reversed_arguments(argc, argv, commands));
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : exit_usage;
    }
    std::size_t chosen = 0;
    while (!app.got_subcommand(commands.at(chosen).name)) {
        ++chosen;
    }
    start_gdal();
    return during(commands[chosen].task, given[chosen].operands[0],
                  [&] { return commands[chosen].run(given[chosen]); });
}

}  // namespace
}  // namespace cesium_terrain

int main(int argc, char** argv) {
    using namespace cesium_terrain;
    try {
        prepare_console();
        fail_on_file_size_limit();
        const int status = run(argc, argv);
        if (!std::cout.flush()) {
            throw Error("standard output cannot be written");
        }
        return status;
    } catch (const std::exception& error) {
        end_if_interrupted();
        end_progress_line();
        std::cerr << program_name << ": " << with_flags(error.what()) << '\n';
        return exit_failure;
    }
}
