#include "plugin/cli/option_flags.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace cesium_terrain {

void add_option_flags(CLI::App& command, const OptionTable& table, const std::string& group,
                      std::vector<std::string>& options) {
    for (const OptionSpec& spec : table) {
        std::string name = lower_case(spec.name);
        std::replace(name.begin(), name.end(), '_', '-');
        const auto add = [&options, key = spec.name](const std::string& value) {
            options.push_back(concat(key, '=', value));
        };
        CLI::Option* flag = nullptr;
        if (spec.type == OptionType::flag) {
            flag = command.add_flag_function(
                concat("--", name, ",!--no-", name),
                [add](std::int64_t count) { add(count > 0 ? "YES" : "NO"); }, spec.help);
        } else if (spec.type == OptionType::list) {
            flag = command.add_option("--" + name)->description(spec.help)->each(add)->take_all();
            flag->type_name("TEXT");
        } else {
            flag = command.add_option_function<std::string>("--" + name, add, spec.help);
            const bool is_number =
                spec.type == OptionType::integer || spec.type == OptionType::number;
            flag->type_name(!spec.choices.empty() ? join(spec.choices, "|")
                            : is_number           ? "N"
                                                  : "TEXT");
        }
        flag->group(group);
    }
}

void add_output_flags(CLI::App& command, RasterOutput& output, bool& quiet) {
    command.add_option("OUT", output.path, "The raster to write, in any of GDAL's formats")
        ->required();
    command.add_option("--format", output.format, "Its GDAL driver. Default: by extension");
    command.add_option("--co", output.creation_options, "A creation option, as NAME=VALUE")
        ->allow_extra_args(false);
    command.add_flag("--overwrite", output.overwrite, "Replace OUT if it exists");
    command.add_flag("-q,--quiet", quiet, "Print only warnings and errors");
}

}  // namespace cesium_terrain
