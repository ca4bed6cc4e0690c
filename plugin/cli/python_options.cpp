#include "plugin/cli/python_options.hpp"

#include <iomanip>
#include <map>

#include "gdal_driver/drivers/shade/shade_file.hpp"
#include "gdal_driver/inputs/tilesets/tile_options.hpp"
#include "gdal_driver/jobs/check/check_tileset.hpp"
#include "gdal_driver/jobs/copy/copy_job.hpp"
#include "gdal_driver/jobs/picture/picture_output.hpp"
#include "gdal_driver/jobs/sample/sample_layers.hpp"
#include "gdal_driver/jobs/shade/shade_job.hpp"
#include "gdal_driver/jobs/study/study_request.hpp"
#include "gdal_driver/jobs/sunlight/sunlight_job.hpp"
#include "gdal_driver/jobs/tile/tile_request.hpp"
#include "gdal_driver/jobs/view/view_request.hpp"

namespace cesium_terrain {
namespace {

/// The annotated type of a keyword. The arguments of Option are those in _keywords.py.
std::string python_annotation(const OptionSpec& spec) {
    using enum OptionType;
    std::string choices;
    std::string lower_choices;  // Case does not matter, and Python's habit is lower case.
    for (const std::string& word : spec.choices) {
        choices += concat(std::quoted(word), ", ");
        if (word.find_first_of("abcdefghijklmnopqrstuvwxyz:") == std::string::npos) {
            lower_choices += concat(std::quoted(lower_case(word)), ", ");
        }
    }
    const std::map<OptionType, std::string> types = {
        {text, "Text"},         {list, "Text"},
        {settings, "Settings"}, {integer, "int"},
        {number, "float"},      {flag, "bool"},
        {toggle, "bool"},       {choice, concat("Literal[", choices, lower_choices, ']')}};
    const std::string& type = types.at(spec.type);
    return concat("Annotated[", type, " | None, Option(", std::quoted(spec.name), ", ", type, ", ",
                  std::quoted(spec.help_with_default()), ", (", choices, "), ",
                  std::quoted(spec.type == flag ? "NO" : spec.default_text), ", (",
                  spec.range ? concat(spec.range->least, ", ", spec.range->most) : "", "), ",
                  std::quoted(spec.group), ")]");
}

std::string python_class(const char* name, const OptionTable& table) {
    std::string source = concat("\n\nclass ", name, "(TypedDict, total=False):\n");
    for (const OptionSpec& spec : table) {
        source += concat("    ", lower_case(spec.name), ": ", python_annotation(spec), "\n    ",
                         std::quoted(spec.help_with_default()), '\n');
    }
    return source;
}

/// Python may also describe a heightmap's structure, which is among the open options.
OptionTable check_options() {
    OptionSet comparison(nullptr);
    CheckRequest().declare_comparison(comparison);
    OptionTable table = option_table<TileOptions>();
    std::erase_if(table, [](const OptionSpec& spec) { return spec.name == "VERTICAL_CRS"; });
    return joined(table, comparison.table());
}

}  // namespace

std::string python_options_module() {
    return concat(R"("""The functions' keywords. The build writes this from the C++ requests."""

from typing import Annotated, Literal, TypedDict

from ._keywords import Option, Settings, Text
)",
                  python_class("OpenOptions", option_table<TileOptions>()),
                  python_class("DrapeOptions", option_table<SampleRequest>()),
                  python_class("ShadeOptions", option_table<ShadeRequest>()),
                  python_class("ShadeFileOptions", joined(option_table("", shade_file_defaults()),
                                                          option_table<PictureOutput>())),
                  python_class("ViewOptions",
                               joined(option_table<ViewRequest>(), option_table<PictureOutput>())),
                  python_class("StudyOptions", option_table<StudyRequest>()),
                  python_class("SunlightOptions", option_table<SunlightRequest>()),
                  python_class("WriteOptions", option_table<TileRequest>()),
                  python_class("TileOptions", option_table<MosaicRequest>()),
                  python_class("CopyOptions", option_table<CopyRequest>()),
                  python_class("CheckOptions", check_options()));
}

}  // namespace cesium_terrain
