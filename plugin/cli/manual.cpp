#include "plugin/cli/manual.hpp"

#include <utility>

#include "plugin/cli/help_text.hpp"

namespace cesium_terrain {
namespace {

/// One line of text in which roff sees no requests.
template <class... Parts>
std::string line(const Parts&... parts) {
    std::string escaped = "\\&";
    for (const char c : concat(parts...)) {
        escaped += c == '-' ? "\\-" : c == '\\' ? "\\e" : std::string(1, c);
    }
    return escaped + '\n';
}

std::string entry(const std::string& term, const std::string& help) {
    return concat(".TP\n.B\n", line(term), line(help));
}

std::string synopsis(const Command& command) {
    std::string usage = concat(program_name, ' ', command.name);
    for (const Command::Operand& operand : command.operands) {
        usage += operand.is_required ? ' ' + operand.name + (operand.repeats ? "..." : "")
                                     : " [" + operand.name + ']';
    }
    return line(usage, " [OPTIONS]");
}

std::string section(const Command& command) {
    std::string roff =
        concat(".SH\n", line(program_name, ' ', command.name), line(command.summary, '.'));
    for (const Command::Operand& operand : command.operands) {
        roff += entry(operand.name, operand.help);
    }
    for (std::string heading; const OptionSpec& spec : command.options) {
        if (std::exchange(heading, heading_of(spec)) != heading_of(spec)) {
            roff += ".SS\n" + line(heading);
        }
        const std::string rest =
            spec.type == OptionType::toggle ? ", --no-" + flag_name(spec) : ' ' + value_name(spec);
        roff += entry("--" + flag_name(spec) + rest, with_flags(spec.help_with_default()));
    }
    roff += ".SS Examples\n.nf\n";
    for (const std::string& example : command.examples) {
        roff += line(program_name, ' ', command.name, ' ', example);
    }
    return roff + ".fi\n";
}

}  // namespace

std::string manual_page(std::span<const Command> commands) {
    std::string synopses;
    std::string sections;
    for (const Command& command : commands) {
        synopses += synopsis(command);
        sections += section(command);
    }
    return concat(".TH CESIUM-TERRAIN 1 \"\" " PROJECT_VERSION "\n.SH NAME\n", program_name,
                  " \\- ", program_summary, "\n.SH SYNOPSIS\n.nf\n", synopses, ".fi\n.SH OPTIONS\n",
                  entry("-h, --help", "Print the help of the program, or of a command"),
                  entry("--version", "Print the versions of the program and of GDAL"),
                  entry("-q, --quiet", quiet_help), sections, ".SH EXIT STATUS\n",
                  line(exit_status_help), ".SH SEE ALSO\n", line(conversion_help));
}

}  // namespace cesium_terrain
