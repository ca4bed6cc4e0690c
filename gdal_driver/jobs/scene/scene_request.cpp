#include "gdal_driver/jobs/scene/scene_request.hpp"

#include "core/base/error.hpp"
#include "core/city/height_text.hpp"

namespace cesium_terrain {
namespace {

constexpr double brightest = 100;

Light parse_light(std::string_view text) {
    std::vector<double> numbers;
    Light light;
    bool understood = true;
    for (const std::string_view word : split(text, ", ")) {
        if (const auto number = parse_number(word)) {
            numbers.push_back(*number);
        } else if (const auto colour = parse_colour(word)) {
            light.colour = *colour;
        } else {
            light.on_terrain = lower_case(word) != "buildings";
            light.on_buildings = lower_case(word) != "terrain";
            understood = understood &&
                         (!light.on_terrain || !light.on_buildings || lower_case(word) == "both");
        }
    }
    if (!understood || numbers.size() < 2 || numbers.size() > 3 || std::abs(numbers[1]) > 90 ||
        (numbers.size() == 3 && (numbers[2] < 0 || numbers[2] > brightest))) {
        throw bad_value("LIGHT", text,
                        "azimuth,altitude and then perhaps an intensity, a colour, and terrain or "
                        "buildings, as in 135,30,0.4,#ffd9b0,buildings");
    }
    light.direction = SkyAngles{numbers[0], numbers[1]}.direction();
    light.colour *= numbers.size() == 3 ? float(numbers[2]) : 0.5F;
    return light;
}

std::optional<SunRequest::Time> parse_time_or_period(const std::string& text) {
    const std::vector<std::string_view> ends = split(text, "/");
    if (ends.empty() || ends.size() > 2) {
        return std::nullopt;
    }
    return about("TIME", [&] {
        return SunRequest::Time{
            text, parse_time(ends.front()),
            ends.size() == 2 ? std::optional(parse_time(ends.back())) : std::nullopt};
    });
}

void declare_lights(OptionSet& options, LightingRequest& lights) {
    std::vector<std::string> further;
    options.list("LIGHT", further,
                 "A further light: azimuth,altitude[,intensity][,colour][,terrain or buildings]");
    for (const std::string& text : further) {
        for (const std::string_view light : split(text, "|")) {  // Unlike a path, it has no bar.
            lights.further_lights.push_back(parse_light(light));
        }
    }
    options.number("HEADLIGHT", lights.headlight, {0, brightest},
                   "The intensity of a light at the eye. Default: 0");
    options.number("AMBIENT", lights.ambient, {0, brightest},
                   "The intensity of light from all around, where 1 is white");
    options.number("INTENSITY", lights.sun_intensity, {0, brightest},
                   "The intensity of the sun, where 1 is white");
    options.flag("MULTIDIRECTIONAL", lights.is_multidirectional,
                 "Spread the sun's light over four azimuths");
}

}  // namespace

std::optional<Box> GridRequest::parse_extent(std::string_view text) {
    const auto sides = parse_numbers(text, 4);
    if (!sides || sides->at(0) >= sides->at(2) || sides->at(1) >= sides->at(3)) {
        return std::nullopt;
    }
    return Box{{sides->at(0), sides->at(1), 0}, {sides->at(2), sides->at(3), 0}};
}

const MapProduct SceneRequest::no_product{
    .name = "", .pixel = MapProduct::Pixel::float32, .shadows = MapProduct::Shadows::always};

void SceneRequest::declare_contents(OptionSet& options) {
    options.group("Terrain");
    options.settings("TERRAIN_OPTION", terrain_options,
                     "An open option for the terrain, as NAME=VALUE");
    options.choice("TERRAIN_UNIT", terrain_unit_m, {{"m", 1}, {"ft", metres_per_foot}},
                   "The unit of a DEM's heights. Default: as it declares, else m");
    buildings.declare(options);
    trees.declare(options);
    options.parsed(
        "LEAF_SEASON", sun.leaves, LeafSeason::parse,
        "two days such as 04-15/10-31, always or never",
        "When trees are in leaf: MM-DD/MM-DD, always or never. Default: by the latitude");
}

void SceneRequest::declare_zone(OptionSet& options) {
    options.parsed(
        "ZONE", sun.zone, [](const std::string& name) { return std::optional(Clock::named(name)); },
        "", "The clock of times without an offset: a name such as Europe/Madrid, or solar");
}

void SceneRequest::declare_time(OptionSet& options, const char* help) {
    options.parsed("TIME", sun.time, parse_time_or_period,
                   "a time, a day or a period, such as 2027-06-21T15:30+02:00, 2027-06-21 or "
                   "2027-03-01/2027-03-31",
                   help);
    declare_zone(options);
    if (!sun.time || sun.zone) {
        return;
    }
    for (const WrittenTime& time : {sun.time->begin, sun.time->end.value_or(sun.time->begin)}) {
        if (time.clock_s && !time.offset_s) {
            const std::string text = date_text(time.midnight_s) + 'T' + clock_text(time.local_s());
            throw Error("TIME: \"", text, "\" has no UTC offset; add one, as in ", text,
                        "+02:00 or ", text, "Z, or give a `ZONE` such as Europe/Madrid");
        }
    }
}

void SceneRequest::declare_weather(OptionSet& options) {
    options.number("STEP", sun.step_minutes, {1, 240},
                   "Minutes between the sun's positions, for sun-hours and irradiation");
    options.text("WEATHER", weather, "An EPW file, for irradiation. Default: a clear sky");
    options.number("TURBIDITY", turbidity, {1, 8}, "Linke's factor for that clear sky. Default: 3");
    if (weather && turbidity) {
        throw Error("WEATHER takes the place of a clear sky, so TURBIDITY cannot be given with it");
    }
}

void SceneRequest::declare(OptionSet& options) {
    declare_contents(options);

    options.group("Light");
    options.number("AZIMUTH", sun.azimuth_deg, {-360, 720},
                   "Where the sun is, in degrees clockwise from north. Default: 315");
    options.number("ALTITUDE", sun.altitude_deg, {0, 90},
                   "How high the sun is, in degrees. Default: 45");
    declare_time(options,
                 "The true sun at 2027-06-21T15:30+02:00; for sun-hours and irradiation, a date or "
                 "BEGIN/END");
    if (sun.time && (sun.azimuth_deg || sun.altitude_deg)) {
        throw Error("TIME places the sun, so AZIMUTH and ALTITUDE cannot be given with it");
    }
    options.flag("SHADOWS", shadows, "Cast shadows. Default: yes, except in a hillshade");
    declare_lights(options, lights);

    options.group("Look");
    bool shows_facets = false;
    options.flag("FACETS", shows_facets, "Show the terrain's triangles instead of smooth slopes");
    look.normals = shows_facets ? Normals::facets : Normals::smooth;
    options.parsed("TINT", look.tint, parse_ramp, ramp_form,
                   "The ground's colour, or colours from low to high: #9b7,#ec9,white");
    has_own_tint = options.was_given();
    std::string sea = "auto";
    options.text(
        "SEA_LEVEL", sea,
        "Metres, up to which the ground is under water; none; or auto, for 0 if there is a sea");
    seeks_sea = lower_case(sea) == "auto";
    sea_level_m = parse_number(sea);
    if (sea_level_m ? std::abs(*sea_level_m) > 20000 : !seeks_sea && lower_case(sea) != "none") {
        options.reject("SEA_LEVEL", "a height in metres, none or auto");
    }
    options.number("CONTOURS", look.contour_interval_m, {0.01, 10000},
                   "Draw contours, so many metres apart");
    options.text("DRAPE", drape, "A georeferenced image to lay on the ground");
    const OptionSet::Choices<float> materials = {{"matte", matte}, {"glossy", glossy}};
    options.choice("MATERIAL", look.building_gloss, materials, "The buildings' surface");
    options.choice("TERRAIN_MATERIAL", look.terrain_gloss, materials, "The ground's surface");
}

Lighting SceneRequest::lighting(SkyAngles sun_angles, bool is_globe) const {
    if (!is_globe || !sun.time) {
        return lights.lighting(product->is_in_colour(), sun_angles);
    }
    // The sky's light is the same all over, so it is dimmed to let the night show.
    Lighting lighting = lights.lighting(product->is_in_colour(), {sun_angles.azimuth_deg, 35});
    lighting.sky = lighting.ground = 0.35F * lighting.sky;
    return lighting;
}

bool SceneRequest::has_shadows() const {
    using enum MapProduct::Shadows;
    return product->shadows == always ||
           (product->shadows != never && shadows.value_or(product->shadows == by_default));
}

}  // namespace cesium_terrain
