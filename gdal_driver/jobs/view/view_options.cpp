#include "gdal_driver/jobs/view/view_options.hpp"

#include "core/base/text.hpp"
#include "gdal_driver/jobs/scene/look_options.hpp"

namespace cesium_terrain {

const OptionTable& view_option_table() {
    using enum OptionType;
    static const OptionTable table = {
        {"SIZE", text, "The picture's pixels. Default: 1920x1080"},
        {"TARGET", text,
         "lon,lat[,metres above the ground] to look at. Default: the buildings' middle"},
        {"EYE", text, "lon,lat[,metres above the ground, else 1.7] to look from"},
        {"HEADING", number, "The direction of sight, clockwise from north. Default: uphill"},
        {"PITCH", number, "Degrees above the horizon; -90 looks straight down. Default: -30"},
        {"DISTANCE", number, "Metres from the target. Default: so that everything fits"},
        {"FOV", number, "The field of view in degrees, from left to right. Default: 40"},
        {"ORTHOGRAPHIC", flag, "Parallel rays, at the scale that the target would have"},
        {"EXAGGERATION", number, "Multiplies every height. Default: 1"},
        {"STYLE", choice, "Default: outlined", {"outlined", "filled", "wireframe"}},
        {"OUTLINE_WIDTH", number, "In pixels. Default: 0.7"},
        {"ANTIALIAS", toggle, "Four samples to a pixel. Default: yes"},
        {"HAZE", number, "Multiplies the haze's density; 0 for none. Default: 1"},
        {"LINES", list, "A file of lines to draw, such as roads or tracks"},
        {"LINE_Z",
         choice,
         "Lay the lines on the ground (default), or keep their own Z",
         {"drape", "own"}},
        {"LINE_WIDTH", number, "In pixels. Default: 3"},
        {"LINE_COLOR", text, "Default: #d33"},
        {"FRAMES", integer,
         "Write so many numbered frames, around the target or through TIME=BEGIN/END"},
    };
    return table;
}

Lens parse_lens(const Options& options) {
    Lens lens;
    if (const auto text = options.text("SIZE")) {
        const auto sides = split(*text, "xX, ");
        const std::int64_t width = sides.size() == 2 ? parse_integer(sides[0]).value_or(0) : 0;
        const std::int64_t height = sides.size() == 2 ? parse_integer(sides[1]).value_or(0) : 0;
        if (std::min(width, height) < 1 || std::max(width, height) > 16384 ||
            width * height > 70'000'000) {
            options.reject("SIZE",
                           "WIDTHxHEIGHT, with at most 16384 pixels a side and 70 million in all");
        }
        lens.size = {width, height};
    }
    lens.field_of_view_deg = options.number("FOV", 0.1, 150).value_or(lens.field_of_view_deg);
    lens.is_orthographic = options.flag("ORTHOGRAPHIC").value_or(false);
    return lens;
}

ViewStyle parse_view_style(const Options& options) {
    ViewStyle style;
    style.style = options.choice<Style>("STYLE").value_or(style.style);
    style.antialias = options.flag("ANTIALIAS").value_or(style.antialias);
    style.haze = options.number("HAZE", 0, 1000).value_or(style.haze);
    style.outline_width_px =
        options.number("OUTLINE_WIDTH", 0.1, 100).value_or(style.outline_width_px);
    style.line_width_px = options.number("LINE_WIDTH", 0.1, 100).value_or(style.line_width_px);
    style.line_colour = parse_ramp(options, "LINE_COLOR").value_or(Ramp({rgb(0xDD3333)})).at(0);
    return style;
}

std::optional<Vec3> parse_place(const Options& options, const char* name, double usual_height_m) {
    constexpr const char* form =
        "longitude,latitude in degrees, and then perhaps metres above the ground";
    const auto text = options.text(name);
    if (!text) {
        return std::nullopt;
    }
    const std::vector<double> numbers =
        *options.numbers(name, split(*text, ", ").size() == 3 ? 3 : 2, form);
    if (std::abs(numbers[0]) > 180 || std::abs(numbers[1]) > 90) {
        options.reject(name, form);
    }
    return Vec3(numbers[0], numbers[1], numbers.size() == 3 ? numbers[2] : usual_height_m);
}

}  // namespace cesium_terrain
