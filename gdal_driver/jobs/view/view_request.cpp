#include "gdal_driver/jobs/view/view_request.hpp"

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

std::optional<glm::ivec2> parse_size(std::string_view text) {
    const auto sides = split(text, "xX, ");
    const std::int64_t width = sides.size() == 2 ? parse_integer(sides[0]).value_or(0) : 0;
    const std::int64_t height = sides.size() == 2 ? parse_integer(sides[1]).value_or(0) : 0;
    if (std::min(width, height) < 1 || std::max(width, height) > 16384 ||
        width * height > 70'000'000) {
        return std::nullopt;
    }
    return glm::ivec2(width, height);
}

}  // namespace

const MapProduct ViewRequest::hours_lost{.name = "hours-lost",
                                         .pixel = MapProduct::Pixel::float32,
                                         .sunlight = MapProduct::Sunlight::over_a_period,
                                         .shadows = MapProduct::Shadows::always};

void ViewRequest::declare(OptionSet& options) {
    constexpr const char* place_form =
        "longitude,latitude in degrees, and then perhaps metres above the ground";
    options.group("View");
    options.parsed("SIZE", lens.size, parse_size,
                   "WIDTHxHEIGHT, with at most 16384 pixels a side and 70 million in all",
                   "The picture's pixels. Default: 1920x1080");
    options.parsed("TARGET", target, Place::parse, place_form,
                   "lon,lat[,metres above the ground] to look at. Default: the buildings' middle");
    options.parsed("EYE", eye, Place::parse, place_form,
                   "lon,lat[,metres above the ground, else 1.7] to look from");
    options.number("HEADING", heading_deg, {-360, 720},
                   "The direction of sight, clockwise from north. Default: uphill");
    options.number("PITCH", pitch_deg, {-90, 90},
                   "Degrees above the horizon; -90 looks straight down. Default: -30");
    options.number("DISTANCE", distance_m, {0.2, 1e10},
                   "Metres from the target. Default: so that everything fits");
    options.number("FOV", lens.field_of_view_deg, {0.1, 150},
                   "The field of view in degrees, from left to right");
    options.flag("ORTHOGRAPHIC", lens.is_orthographic,
                 "Parallel rays, at the scale that the target would have");
    options.number("EXAGGERATION", exaggeration, {0.01, 1000}, "Multiplies every height");
    options.choice(
        "STYLE", style.style,
        {{"outlined", Style::outlined}, {"filled", Style::filled}, {"wireframe", Style::wireframe}},
        "How buildings are drawn");
    options.number("OUTLINE_WIDTH", style.outline_width_px, {0.1, 100}, "In pixels");
    options.flag("ANTIALIAS", style.antialias, "Four samples to a pixel");
    options.number("HAZE", style.haze, {0, 1000}, "Multiplies the haze's density; 0 for none");
    options.list("LINES", line_files, "A file of lines to draw, such as roads or tracks");
    options.choice("LINE_Z", lines_keep_z, {{"drape", false}, {"own", true}},
                   "Lay the lines on the ground, or keep their own Z");
    options.number("LINE_WIDTH", style.line_width_px, {0.1, 100}, "In pixels");
    style.line_colour = rgb(0xDD3333);
    options.parsed("LINE_COLOR", style.line_colour, parse_colour, "a colour, such as #d33 or white",
                   "The lines' colour. Default: #d33");
    options.flag("BASE", has_base, "Stand a terrain that ends on a solid base");
    options.parsed("EXTENT", grid.extent, GridRequest::parse_extent, "xmin,ymin,xmax,ymax",
                   "xmin,ymin,xmax,ymax of the area to frame, in CRS or else the terrain's");
    options.text("CRS", grid.crs, "The CRS of EXTENT");

    options.group("Layer");
    OptionSet::Choices<const MapProduct*> layers = {{layer->name, layer},
                                                    {hours_lost.name, &hours_lost}};
    for (const MapProduct* row : map_products().subspan(1)) {
        layers.emplace_back(row->name, row);
    }
    options.choice("LAYER", layer, layers, "What to colour the ground, roofs and walls by");
    declare_weather(options);
    if (layer->sunlight != MapProduct::Sunlight::energy && (weather || turbidity)) {
        throw Error("WEATHER and TURBIDITY are only for `LAYER=irradiation`");
    }
    SceneRequest::declare(options);
    if (layer == &hours_lost && buildings.proposal.empty()) {
        throw Error("`LAYER=hours-lost` needs a `PROPOSAL`");
    }
}

}  // namespace cesium_terrain
